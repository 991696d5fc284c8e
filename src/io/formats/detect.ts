import { phrase, setting } from "../../core/phrase.js";
import type { Format, TableOptions } from "../options.js";
import { ReadError } from "../problems.js";
import type { Lines } from "../text/lines.js";
import { wrongEncoding } from "../text/source.js";

const EXTENSIONS: [RegExp, Format][] = [
  [/\.csv(?:\.gz)?$/i, "csv"],
  [/\.(?:tsv|tab)(?:\.gz)?$/i, "tsv"],
  [/\.(?:jsonl?|ndjson)(?:\.gz)?$/i, "jsonl"],
  [/\.(?:libsvm|svm|svmlight)(?:\.gz)?$/i, "libsvm"],
  [/\.arff(?:\.gz)?$/i, "arff"],
  [/\.(?:parquet|pq)$/i, "parquet"],
];

const AS_CSV = "Save the table as CSV";
const UNPACK = "Unpack it first; of compressed files only gzip is read";
const NO_TABLE = "That is no table";

/** How other kinds of file start, with each byte as one character. */
const SIGNATURES: [start: string | RegExp, kind: string, remedy: string][] = [
  ["PK\x03\x04", "a zip archive or a workbook, such as xlsx", "Unpack it, or save the sheet as CSV"],
  ["\xd0\xcf\x11\xe0", "an Excel workbook or another Office file", AS_CSV],
  ["SQLite format 3", "an SQLite database", AS_CSV],
  ["ARROW1\0", "an Arrow or Feather file", "Save it as Parquet"],
  ["\x89HDF", "an HDF5 file", AS_CSV],
  ["\x93NUMPY", "a NumPy array", AS_CSV],
  ["Obj\x01", "an Avro file", AS_CSV],
  ["\x80\x04\x95", "a Python pickle", AS_CSV],
  ["\x80\x05\x95", "a Python pickle", AS_CSV],
  [/^(?:RDX[23]\n|X\n\0)/, "a file of R objects", AS_CSV],
  [/^(?:\$FL[23]@|<stata_dta>|MATLAB \d)/, "a file of SPSS, Stata or MATLAB", AS_CSV],
  [/^BZh\d1AY/, "compressed with bzip2", UNPACK],
  ["\xfd7zXZ", "compressed with xz", UNPACK],
  ["\x28\xb5\x2f\xfd", "compressed with Zstandard", UNPACK],
  ["7z\xbc\xaf", "a 7-Zip archive", UNPACK],
  ["\x1f\x9d", "compressed with compress", UNPACK],
  [/^(?:\xff\xfe\0\0|\0\0\xfe\xff)/, "text in UTF-32", "Save it in UTF-8"],
  ["%PDF-", "a PDF document", NO_TABLE],
  [/^(?:\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0{4}|RIFF....WEBP|II\*\0|MM\0\*)/s, "an image", NO_TABLE],
];

const LIBSVM_START = /^(?:[^\s,;]+[ \t]+)?(?:qid|\d+):[-+.\deE]+(?:[ \t]|$)/;
/** A label, perhaps a weight and a tag, then a bar and features with spaces between them. */
const VOWPAL_WABBIT = /^[-+]?\d[\d.:,]*(?: [\d.]+){0,2} (?:'?\w+ ?)?\|\S* +[^\s|]/;

function foreign(kind: string, remedy: string): ReadError {
  return new ReadError("unsupported-format", `this is ${kind}. ${remedy}.`);
}

function namedFormat({ format, name = "" }: TableOptions): Format | undefined {
  return format ?? EXTENSIONS.find(([extension]) => extension.test(name))?.[1];
}

export function mayBeJson(options: TableOptions): boolean {
  return (namedFormat(options) ?? (options.delimiter === undefined ? "jsonl" : "csv")) === "jsonl";
}

/** Whether the input is Parquet. Refuses one whose first bytes show that it is not text either. */
export function isParquet(signature: Uint8Array, options: TableOptions): boolean {
  const start = String.fromCharCode(...signature);
  // The magic number is followed by a page's header or the footer, where text would go on with a letter or a delimiter.
  if (start.startsWith("PAR1") && (signature[4] > 13 ? signature[4] < 32 : namedFormat(options) === "parquet"))
    return true;
  const known = SIGNATURES.find(([mark]) => (typeof mark === "string" ? start.startsWith(mark) : mark.test(start)));
  if (known !== undefined) throw foreign(known[1], known[2]);
  if (options.encoding === undefined && signature.length > 0) {
    // UTF-16 with no byte-order mark is valid UTF-8, in which every other character is NUL.
    const order = /^(?:\xff\xfe|[^\0]\0[^\0]\0)/.test(start)
      ? "le"
      : /^(?:\xfe\xff|\0[^\0]\0[^\0])/.test(start) && "be";
    if (order) throw wrongEncoding("utf-8", phrase`${setting("encoding", `utf-16${order}`)}`);
    if (/^.{0,14}\0\0/.test(start)) throw foreign("not text", NO_TABLE);
  }
  return namedFormat(options) === "parquet";
}

/** Text in any encoding of single bytes has next to no control characters. */
export function refuseBinary({ bytes, end, limit }: Lines): void {
  const start = bytes.subarray(end + 1, Math.min(limit, end + 4096));
  const controls = start.filter((byte) => byte < 9 || (byte > 13 && byte < 26)).length;
  if (controls > 4 && 50 * controls > start.length) throw foreign("not text", NO_TABLE);
}

/** The format of text: as it is named, or else as its first lines show. */
export function textFormat(text: string, options: TableOptions): Format {
  if (/^\s*<(?:!doctype|html|\?xml)/i.test(text)) throw foreign("an HTML or XML document", NO_TABLE);
  if (options.format === undefined && /^\s*@relation\s/im.test(text) && /^\s*[%@]/.test(text)) return "arff";
  const named = namedFormat(options);
  if (named !== undefined || options.delimiter !== undefined) return named ?? "csv";
  if (/^\s*(?:\[\s*)?\{/.test(text)) return "jsonl";
  // A LIBSVM line whose features are all 0 is a bare label.
  const first =
    text
      .split("\n")
      .find((line) => !/^(?:#|[-+.\d]*$)/.test(line.trim()))
      ?.trim() ?? "";
  if (options.columns === undefined && (VOWPAL_WABBIT.test(first) || /\.vw(?:\.gz)?$/i.test(options.name ?? ""))) {
    throw foreign("in Vowpal Wabbit's format, which is not read", "Write it as JSON Lines or LIBSVM");
  }
  return LIBSVM_START.test(first) ? "libsvm" : "csv";
}
