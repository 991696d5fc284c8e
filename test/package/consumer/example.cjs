const { F1, LogisticRegression, Newton, pipeline, progressiveValScore, StandardScaler } = require("online-newton");
const { phishing } = require("online-newton/datasets");

const model = pipeline(new StandardScaler(), new LogisticRegression({ optimizer: new Newton() }));
console.log(String(progressiveValScore(phishing(), model, new F1())));
