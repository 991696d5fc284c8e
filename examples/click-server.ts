/**
 * A page that shows the ad which is likeliest to be clicked, as a client of `online-newton serve`. The service keeps the
 * model and the views that wait, so either program can restart without loss. A view with no click in an hour is a miss.
 *
 *     npx online-newton serve clicks --task binary --default-label false --max-age 3600
 *     npx tsx examples/click-server.ts 3000 http://127.0.0.1:8080
 *     open 'http://127.0.0.1:3000/?from=newsletter'
 */
import { randomUUID } from "node:crypto";
import { post, site } from "./site.js";

const ADS = ["shoes", "hats"];

site(async ({ from, mobile }) => {
  const rows = ADS.map((ad) => ({ features: { ad, mobile, audience: `${ad} for ${from}` } }));
  // Events with no ID are only scored.
  const scores = await post<{ probabilities: { true: number } }[]>(rows);
  const chances = scores.map(({ probabilities }) => probabilities.true);
  // An ad that is never shown is never learned, so one view in five gets a random one. A bandit does this better.
  const shown = Math.random() < 0.2 ? Math.floor(Math.random() * ADS.length) : chances.indexOf(Math.max(...chances));
  const id = randomUUID();
  await post({ id, ...rows[shown] });
  return { id, text: ADS[shown] };
});
