import {
  activeKernel,
  F1,
  LogisticRegression,
  Newton,
  pipeline,
  progressiveValScore,
  StandardScaler,
} from "online-newton";
import { phishing } from "online-newton/datasets";

const model = pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));
console.log(`${progressiveValScore(phishing(), model, new F1())} on ${activeKernel()}`);
