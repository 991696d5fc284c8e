/** A week-ahead demand forecast with 90% intervals, on two made-up years in which demand jumps half-way. */
import { Forecaster } from "online-newton";

const DAYS = 730;
const HORIZON = 7;

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

// Promotions are planned, so they are known ahead. The weather is known only so far.
const plan = Array.from({ length: DAYS + HORIZON }, () => ({ promotion: random() < 0.1 }));
const forecaster = new Forecaster<Date>({ horizon: HORIZON, knownAhead: ["promotion"] });

let covered = 0;
let scored = 0;
for (let day = 0; day < DAYS; day++) {
  const date = new Date(Date.UTC(2024, 0, 1 + day));
  const celsius = 12 - 10 * Math.cos((2 * Math.PI * day) / 365) + 6 * random();
  const usual = (day < DAYS / 2 ? 200 : 260) + 4 * celsius + (date.getUTCDay() === 6 ? 80 : 0);
  const sold = Math.round(usual + (plan[day].promotion ? 50 : 0) + 20 * (random() + random() - 1));

  for (const { lower, upper } of forecaster.forecast({ future: [plan[day]] }).slice(0, 1)) {
    scored++;
    if (lower <= sold && sold <= upper) covered++;
  }
  forecaster.learnOne(date, sold, { ...plan[day], celsius });
}

for (const { time, prediction, lower, upper } of forecaster.forecast({ future: plan.slice(DAYS) })) {
  console.log(
    `${time.toUTCString().slice(0, 11)}: ${prediction.toFixed(0)} (${lower.toFixed(0)} to ${upper.toFixed(0)})`,
  );
}
const week = forecaster.total(HORIZON, { quantiles: [0.95], future: plan.slice(DAYS) });
console.log(
  `The week should sell ${week?.mean.toFixed(0)}. A stock of ${week?.quantiles?.[0].toFixed(0)} lasts 19 times in 20.`,
);
const [promoted, plain] = [true, false].map((promotion) => forecaster.forecast({ future: [{ promotion }] })[0]);
console.log(`The day-ahead intervals held ${((100 * covered) / scored).toFixed(1)}% of the days.`);
console.log(`A promotion adds ${(promoted.prediction - plain.prediction).toFixed(0)} sales.`);
