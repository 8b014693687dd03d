import { InvalidArgumentError } from 'commander';

/** The parser of a repeatable option. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function positiveNumber(max: number): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a number above 0 and up to ${max}.`);
  };
}

/** The parser of an option whose second use would otherwise silently replace the first. */
export function once(value: string, earlier: string | undefined): string {
  if (earlier === undefined) return value;
  throw new InvalidArgumentError('Give this option once.');
}
