// Given to Node's --import, it puts 2.x of the client, which is installed as kafka-2, in the place of 1.x.
import { registerHooks } from "node:module";

registerHooks({
  resolve: (name, context, next) => next(name === "@platformatic/kafka" ? "kafka-2" : name, context),
});
