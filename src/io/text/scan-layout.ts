/** Portable. The scanner's memory, in bytes, and what it does with a column. */

/** The powers of ten, as doubles. */
export const POWERS = 1024;
/** For each byte, 1 if a row that starts with it may be no ordinary one. */
export const DOUBTFUL = 1280;
/** For each column two integers: its kind, and the address of its value in the first row. */
export const PLAN = 2048;
export const MOST_COLUMNS = 4096;
/** Where each row's line ends. */
export const LINE_ENDS = 65_536;
export const MOST_ROWS = 2048;
/** Each row's values, and then its label. */
export const VALUES = 131_072;
export const MOST_VALUES = 32_768;
export const LABELS = 393_216;
export const TEXT = 458_752;
export const MOST_TEXT = 131_072;
/** The cells that have been met: a hash table of their addresses, and then themselves. */
export const SLOTS = 655_360;
export const SLOT_COUNT = 32_768;
export const ENTRIES = 786_432;
export const END = 1_310_720;

export const SKIPPED = 0;
/** A plain number is what it says, and any other cell is a word. */
export const NUMBER = 1;
/** A cell has the value that it had before. */
export const WORD = 2;
export const EMPTY = 3;

/** Stands for a column, when the question is whether a first cell starts an ordinary row. */
export const FIRST_CELL = -1;
/** No value is so large. */
export const UNKNOWN = 1e300;
