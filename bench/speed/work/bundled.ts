/** River's example and nothing else, for its size in a bundle. */
import { F1, LogisticRegression, Newton, pipeline, progressiveValScore, StandardScaler } from "online-newton";
import { phishing } from "online-newton/datasets";

const model = pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));
console.log(String(progressiveValScore(phishing(), model, new F1())));
