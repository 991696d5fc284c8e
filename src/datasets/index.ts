export { phishing } from "./phishing.js";
