import type * as Library from "../../../src/index.js";
import { type Losses, meanLosses, PROBE_ROWS } from "./losses.js";
import type { Build } from "./models.js";
import { type Example, examples } from "./rows.js";

type Action = string | { id: string; price: number; tags: string[] };

export interface BanditSubject {
  readonly rounds: number;
  readonly actions: readonly Action[];
  readonly reward: (action: Action, example: Example) => boolean | number;
}

const SIZES = ["tiny", "small", "middle", "large"];
const OFFERS = [940, 980, 1020, 1060].map((price, i) => ({
  id: `o${i}`,
  price,
  tags: i % 2 ? ["new"] : ["old", "few"],
}));
const isRight = (action: Action, { size }: Example): boolean => action === size;

/** An offer sells if its price is below the row's amount. */
function takings(action: Action, { amount }: Example): number {
  return typeof action === "object" && action.price < amount ? action.price - 900 : 0;
}

export const BANDITS: Readonly<Record<string, BanditSubject>> = {
  "bandit-clicks": { rounds: 5000, actions: SIZES, reward: isRight },
  "bandit-12-rounds": { rounds: 12, actions: SIZES, reward: isRight },
  "bandit-takings": { rounds: 3000, actions: ["none", ...OFFERS], reward: takings },
};

type Bandit = Library.Bandit<Action>;

function context({ x: { id, stamp, note, ...rest } }: Example): Library.Features {
  return { ...rest, note: String(note).split(" ")[0] };
}

const following = ({ rounds }: BanditSubject, count: number): Example[] => examples(rounds + count).slice(rounds);

/** What each round's reward fell short of the best action's by. */
function play({ actions, reward }: BanditSubject, bandit: Bandit, rows: readonly Example[]): number[] {
  return rows.map((example) => {
    const choice = bandit.choose(context(example));
    bandit.learn(choice, reward(choice.action, example));
    return (
      Math.max(...actions.map((action) => Number(reward(action, example)))) - Number(reward(choice.action, example))
    );
  });
}

export function trainedBandit(on: Build, subject: BanditSubject): Bandit {
  const bandit = new on.Bandit({
    actions: subject.actions,
    seed: 5,
    text: ["note"],
    categorical: ["zip"],
    maxDense: 8,
  });
  play(subject, bandit, examples(subject.rounds));
  return bandit;
}

/** Choices whose rewards are still out. */
export function waitingChoices(subject: BanditSubject, bandit: Bandit): Library.Choice<Action>[] {
  return following(subject, 3).map((example) => bandit.choose(context(example)));
}

export function prospects(subject: BanditSubject, bandit: Bandit): unknown {
  return following(subject, 8).map((example) => bandit.predict(context(example)));
}

/** The expected regret of the policy as it stands, on the rounds that follow. */
export function banditLosses(subject: BanditSubject, bandit: Bandit): Losses {
  return meanLosses(
    following(subject, PROBE_ROWS).map((example) => {
      const rewards = subject.actions.map((action) => Number(subject.reward(action, example)));
      const expected = bandit.predict(context(example)).reduce((sum, one, a) => sum + one.probability * rewards[a], 0);
      return { regret: Math.max(...rewards) - expected };
    }),
  );
}

/** Plays 1,000 more rounds, and returns their mean regret. */
export function playOn(subject: BanditSubject, bandit: Bandit): number {
  return play(subject, bandit, following(subject, 1000)).reduce((sum, regret) => sum + regret) / 1000;
}
