// What the tables' columns mean.
const WORDS = new Map(Object.entries({
  rank: "The edge's place in the whole network, from 1 for the best.",
  score: "The evidence for the edge. Compare scores only within one network.",
  sign: "Whether the target rises with its regulator (activated) or falls (repressed).",
  directed: "Whether the source is the likelier regulator of the two.",
  p_value: "How often chance alone gives a result this strong.",
  q_value: "The share of chance findings to expect among all that are at least this strong.",
  known: "Whether the gold standard has this edge.",
  "in gold standard": "Whether the gold standard has this edge.",
  weight: "How much the target counts for its regulator; negative if it is repressed.",
  statistic: "The gene's change in units of its standard error.",
  log2_fold_change: "The gene's change: 1 is a doubling, and -1 a halving.",
  contribution: "The weight times the statistic; positive where it speaks for the regulator's direction.",
  source_measured: "Whether the regulator's own gene was measured well enough to use.",
  "supported by expression": "Whether the two genes vary together across the samples.",
  "supported by time": "Whether the target follows its regulator in the time series.",
  "supported by perturbation": "Whether the target changes when its regulator is perturbed.",
  in_data: "Whether the data support the edge without the prior.",
  difference: "The difference in mean activity.",
  effect: "The difference in activity, in standard deviations.",
}));
const DRIVER_WORDS = new Map(Object.entries({
  score: "How far the targets move compared with other genes, joined with the regulator's own change.",
  direction: "Raised if its activated targets rise and its repressed ones fall.",
  n_targets: "How many of its targets were measured.",
  ulm: "The score of decoupler's univariate linear model, for comparison.",
  own_change: "The log2 fold change of the regulator's own gene. Many regulators act without one.",
  own_p_value: "The p-value of that change.",
  detected: "The share of the group's samples or cells in which its own gene is seen.",
  leading_targets: "The targets that carry most of its score.",
  shared_with: "Regulators that have at least half of the targets that carry its score, and may be the real cause.",
}));
const meaningOf = (column, own) => own?.get(column) ?? WORDS.get(column) ?? "";
