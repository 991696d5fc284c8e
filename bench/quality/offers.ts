/** Simulated visitors and offers, where the best offer depends on the visitor. */

export interface Market {
  readonly name: string;
  readonly seed: number;
  /** How many offers a visitor may be shown, and after how many visitors the oldest gives way to a new one. */
  readonly offers: number;
  readonly turnover: number;
  /** The log-odds of a click for a usual visitor and offer. */
  readonly level: number;
  /** The deviation of the part of an offer's appeal that its features do not tell. */
  readonly quirk: number;
  /** The visitor from whom on tastes are new. */
  readonly change?: number;
}

export interface Offer {
  readonly id: string;
  readonly topic: string;
  readonly price: number;
  readonly length: number;
}

export interface Round {
  readonly x: Readonly<Record<string, number | string>>;
  readonly actions: readonly Offer[];
  /** Each offer's chance of a click. There is one if `luck` is below it. */
  readonly chances: readonly number[];
  readonly luck: number;
  /** A uniform number, for a learner that gives only probabilities. */
  readonly draw: number;
}

const VISITORS = 10_000;
const TOPICS = 5;
const DEVICES = 3;
const TRAITS = 4;

export const MARKETS: readonly Market[] = [
  { name: "20 lasting offers", seed: 1, offers: 20, turnover: VISITORS, level: -1.5, quirk: 0.3 },
  { name: "A new offer every 50 visitors", seed: 2, offers: 10, turnover: 50, level: -1.5, quirk: 0.3 },
  { name: "The same, with few clicks", seed: 3, offers: 10, turnover: 50, level: -4.5, quirk: 0.3 },
  { name: "Features that tell little", seed: 4, offers: 10, turnover: 200, level: -2.5, quirk: 1.5 },
  { name: "Tastes that change halfway", seed: 5, offers: 10, turnover: 200, level: -1.5, quirk: 0.3, change: 5000 },
];

/** Lehmer's generator, with the constants of Park, Miller and Stockmeyer (1993). */
function uniforms(seed: number): () => number {
  let state = 1_234_567 * seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** The log-odds are bilinear in the visitor's and the offer's features. Numbers are standard, which suits the peer. */
export function roundsOf({ seed, offers, turnover, level, quirk, change }: Market): Round[] {
  const uniform = uniforms(seed);
  const normal = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const normals = (length: number): number[] => Array.from({ length }, normal);
  const oneHot = (length: number, at: number): number[] => Array.from({ length }, (_, i) => Number(i === at));
  const newTastes = (): number[][] => Array.from({ length: 1 + TRAITS + DEVICES }, () => normals(2 + TOPICS));
  const newOffer = (id: number): { offer: Offer; vector: number[]; appeal: number } => {
    const [price, length] = normals(2);
    const topic = Math.floor(TOPICS * uniform());
    const offer = { id: `o${id}`, topic: `t${topic}`, price, length };
    return { offer, vector: [price, length, ...oneHot(TOPICS, topic)], appeal: quirk * normal() };
  };
  let tastes = newTastes();
  let shelf = Array.from({ length: offers }, (_, id) => newOffer(id));
  return Array.from({ length: VISITORS }, (_, time): Round => {
    if (time === change) tastes = newTastes();
    if (time > 0 && time % turnover === 0) shelf = [...shelf.slice(1), newOffer(offers + time)];
    const traits = normals(TRAITS);
    const device = Math.floor(DEVICES * uniform());
    const visitor = [1, ...traits, ...oneHot(DEVICES, device)];
    const chances = shelf.map(({ vector, appeal }) => {
      const fit = visitor.reduce((sum, u, i) => sum + u * vector.reduce((dot, a, j) => dot + a * tastes[i][j], 0), 0);
      return 1 / (1 + Math.exp(-(level + appeal + 0.5 * traits[0] + 0.3 * fit)));
    });
    const x = { ...Object.fromEntries(traits.map((trait, i) => [`trait${i}`, trait])), device: `d${device}` };
    return { x, actions: shelf.map(({ offer }) => offer), chances, luck: uniform(), draw: uniform() };
  });
}
