/** A day-ahead demand forecast with 90% intervals, on two made-up years in which demand jumps half-way. */
import { AdaptiveRegressor } from "online-newton";

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const DAYS = 730;

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const model = new AdaptiveRegressor();
let covered = 0;
for (let day = 0; day < DAYS; day++) {
  const weekday = WEEKDAYS[day % 7];
  const celsius = 12 - 10 * Math.cos((2 * Math.PI * day) / 365) + 6 * random();
  const x = { weekday, celsius, promotion: random() < 0.1 };

  const forecast = model.predictOne(x);
  const [low, high] = model.predictInterval(x, 0.9);

  const level = day < DAYS / 2 ? 200 : 260;
  const noise = 20 * (random() + random() - 1);
  const sold = Math.round(level + 4 * celsius + (weekday === "Sat" ? 80 : 0) + (x.promotion ? 50 : 0) + noise);
  model.learnOne(x, sold);

  if (low <= sold && sold <= high) covered++;
  if (day >= DAYS - 7) {
    console.log(`${weekday}: forecast ${forecast.toFixed(0)} (${low.toFixed(0)} to ${high.toFixed(0)}), sold ${sold}`);
  }
}
console.log(`The intervals held ${((100 * covered) / DAYS).toFixed(1)}% of the days.`);
console.log(`A degree adds ${model.weights.get("celsius")?.toFixed(1)} sales.`);
