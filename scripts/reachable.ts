/** Cuts a report of declarations down to those that a program can come to hold. */
import ts from "typescript";

type Edit = readonly [start: number, end: number, text: string];

function namesIn(node: ts.Node, hidden: ReadonlySet<ts.Node>, names = new Set<string>()): Set<string> {
  if (ts.isIdentifier(node)) names.add(node.text);
  else if (!hidden.has(node)) node.forEachChild((child) => void namesIn(child, hidden, names));
  return names;
}

function nameOf(statement: ts.Statement): string | undefined {
  const declaration = ts.isVariableStatement(statement) ? statement.declarationList.declarations[0] : statement;
  return ts.getNameOfDeclaration(declaration as ts.Declaration)?.getText();
}

/**
 * A base class's type parameter that only its internal members use, as for a model's engine, shows nothing to a program.
 * Returns those parameters and the arguments given for them.
 */
function idleTypes(classes: readonly ts.ClassDeclaration[], exported: ReadonlySet<string>): Set<ts.Node> {
  const idle = new Set<ts.Node>();
  for (let known = -1; known < idle.size; ) {
    known = idle.size;
    for (const { name, typeParameters = [], heritageClauses = [], members } of classes) {
      for (const { expression, typeArguments } of heritageClauses.flatMap(({ types }) => types)) {
        const base = classes.find((other) => other.name?.text === expression.getText());
        for (const [i, given] of typeArguments?.entries() ?? []) {
          if (base?.typeParameters && idle.has(base.typeParameters[i])) idle.add(given);
        }
      }
      if (exported.has(name?.text ?? "")) continue;
      const used = new Set([...heritageClauses, ...members].flatMap((node) => [...namesIn(node, idle)]));
      for (const parameter of typeParameters) if (!used.has(parameter.name.text)) idle.add(parameter);
    }
  }
  return idle;
}

function withoutIdle(list: readonly ts.Node[] | undefined, idle: ReadonlySet<ts.Node>): Edit[] {
  if (!list?.some((node) => idle.has(node))) return [];
  const kept = list.filter((node) => !idle.has(node)).map((node) => node.getText());
  return [[list[0].getStart() - 1, list[list.length - 1].end + 1, kept.length > 0 ? `<${kept.join(", ")}>` : ""]];
}

/** `code` has a namespace for each entry point, and every declaration that those mention, however distantly. */
export function reachable(code: string): string {
  const { statements } = ts.createSourceFile("report.d.ts", code, ts.ScriptTarget.Latest, true);
  const entries = statements.filter(ts.isModuleDeclaration);
  const classes = statements.filter(ts.isClassDeclaration);
  const reached = new Set(entries.flatMap((entry) => [...namesIn(entry, new Set())]));
  const idle = idleTypes(classes, reached);
  // A Set's loop also visits what is added on the way.
  for (const name of reached) {
    for (const statement of statements) if (nameOf(statement) === name) namesIn(statement, idle, reached);
  }
  const edits = statements.flatMap((statement): Edit[] => {
    const name = nameOf(statement);
    if (name !== undefined && !reached.has(name)) return [[statement.pos, statement.end, ""]];
    if (!ts.isClassDeclaration(statement)) return [];
    const bases = statement.heritageClauses?.flatMap(({ types }) => types) ?? [];
    const lists = [statement.typeParameters, ...bases.map(({ typeArguments }) => typeArguments)];
    return lists.flatMap((list) => withoutIdle(list, idle));
  });
  return edits.reduceRight((text, [start, end, own]) => text.slice(0, start) + own + text.slice(end), code);
}
