// A line of the table is `{ what, unit, ours, peer, theirs, target }`. A target says how to read its ratio.

export const speedRatio = ({ unit, ours, theirs }) => (unit === '/s' ? ours / theirs : theirs / ours);

const costRatio = ({ ours, theirs }) => ours / theirs;

export const timesAsFast = (factor) => ({
  text: `at least ${factor}× the speed`,
  ratioOf: speedRatio,
  isMet: (line) => speedRatio(line) >= factor,
});

export const within = (factor) => ({
  text: `at most ${factor}× as much`,
  ratioOf: costRatio,
  isMet: (line) => costRatio(line) <= factor,
});

export const under = (limit, unit) => ({
  text: `under ${limit} ${unit}`,
  ratioOf: costRatio,
  isMet: ({ ours }) => ours < limit,
});

export const none = { text: 'none', isMet: ({ ours }) => ours === 0 };
