// No i, l, o or u, which people misread.
const ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
const FIRST_LETTER = 10;
const COUNTER_DIGITS = 4;
const COUNTER_RANGE = ALPHABET.length ** COUNTER_DIGITS;

const randomBelow = (limit: number): number => Math.floor(Math.random() * limit);

function digits(value: number, length: number): string {
  let text = '';
  for (let place = 0; place < length; place++) text = ALPHABET[(value >> (5 * place)) & 31] + text;
  return text;
}

function randomStem(): string {
  // A letter comes first, so that nothing reads an id as a number.
  const letter = ALPHABET[FIRST_LETTER + randomBelow(ALPHABET.length - FIRST_LETTER)];
  return letter + digits(randomBelow(2 ** 30), 6) + digits(randomBelow(32), 1);
}

/** Ids that count up from a random start, so that a batch lands in one place in the queue's index. Not secrets. */
export function newIds(count: number): string[] {
  let stem = randomStem();
  let counter = randomBelow(COUNTER_RANGE);
  return Array.from({ length: count }, () => {
    counter = (counter + 1) % COUNTER_RANGE;
    if (counter === 0) stem = randomStem();
    return stem + digits(counter, COUNTER_DIGITS);
  });
}

export function newId(): string {
  return newIds(1)[0] as string;
}
