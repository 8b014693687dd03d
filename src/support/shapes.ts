// A stranger's file may hold anything in any field; these read what has the expected shape.

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function recordOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** An entry by a stranger's key, which may be `constructor`. */
export function own<T>(record: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function valueAt(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => own(recordOf(value), key), data);
}

export function stringAt(data: unknown, ...keys: string[]): string | undefined {
  return textOf(valueAt(data, ...keys));
}
