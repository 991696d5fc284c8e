import { AdaptiveClassifier, AdaptiveRegressor } from "online-newton";
import { testAwkwardStreams } from "../awkward.js";

testAwkwardStreams(AdaptiveRegressor, AdaptiveClassifier);
