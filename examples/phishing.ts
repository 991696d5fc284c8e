/** River's Newton example, beside the models that need no pipeline and no settings. */
import {
  AdaptiveClassifier,
  BoostedClassifier,
  F1,
  LogisticRegression,
  Newton,
  pipeline,
  progressiveValScore,
  StandardScaler,
} from "online-newton";
import { phishing } from "online-newton/datasets";

const newton = pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));
console.log(`Newton, as in River   ${progressiveValScore(phishing(), newton, new F1())}`);
console.log(`AdaptiveClassifier    ${progressiveValScore(phishing(), new AdaptiveClassifier(), new F1())}`);
console.log(`BoostedClassifier     ${progressiveValScore(phishing(), new BoostedClassifier(), new F1())}`);
