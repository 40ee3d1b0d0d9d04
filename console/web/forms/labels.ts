export const wordsOf = (typed = ''): string[] => typed.split(/[\s,]+/).filter(Boolean);

export const labelsFault = (typed?: string): string | undefined =>
  wordsOf(typed).every((pair) => /^[^=]+=[^=]*$/.test(pair)) ? undefined : 'Write each label as key=value.';

export function labelsOf(typed?: string): Record<string, string> | undefined {
  const pairs = wordsOf(typed).map((pair) => pair.split('=') as [string, string]);
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}
