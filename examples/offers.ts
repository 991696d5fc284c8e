/**
 * A page that picks an offer for each visitor, as a client of a served bandit. A view with no click within five seconds
 * is a miss, so that you can watch it learn on the service's own page. A real site would wait for minutes.
 *
 *     npx online-newton serve offers --task bandit --default-label 0 --max-age 5 --epsilon 0.1
 *     npx tsx examples/offers.ts 3000 http://127.0.0.1:8080
 *     open 'http://127.0.0.1:3000/?from=newsletter'
 */
import { randomUUID } from "node:crypto";
import { post, site } from "./site.js";

const OFFERS = [
  { id: "Free shipping", kind: "service", worth: 5 },
  { id: "10% off", kind: "discount", worth: 10 },
  { id: "A free month", kind: "trial", worth: 15 },
];

site(async (visitor) => {
  const id = randomUUID();
  const { action } = await post<{ action: { id: string } }>({ id, features: visitor, actions: OFFERS });
  return { id, text: action.id };
});
