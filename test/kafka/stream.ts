import type { Sent } from "../../bench/kafka/application.js";
import { uniform } from "../../bench/speed/data.js";

/** An endless mix of every kind of event, a millisecond apart, with stray labels and broken JSON among them. */
export function eventStream(keys: number, start: number): () => Sent {
  const random = uniform(8);
  const predicted: { key: string; id: string; label: boolean }[] = [];
  let count = 0;
  return () => {
    const time = start + count++;
    const shop = Math.floor(random() * keys);
    const key = `shop-${shop}`;
    const id = `event-${count}`;
    const features = {
      price: random() * 100,
      hour: Math.floor(random() * 24),
      colour: random() < 0.5 ? "red" : "blue",
    };
    const label = features.price + 40 * random() > 30 + (shop % 60);
    const kind = random();
    if (kind < 0.4) return { key, time, value: { id, features, label } };
    if (kind < 0.41) return { key, time, value: "{broken" };
    if (kind < 0.7 || predicted.length === 0) {
      predicted.push({ key, id, label });
      return { key, time, value: { id, features } };
    }
    const earlier = predicted[predicted.length - 1 - Math.floor(random() ** 2 * Math.min(predicted.length, 3000))];
    return { key: earlier.key, time, value: { id: earlier.id, label: earlier.label } };
  };
}
