export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The items that are left once each of `others` has cancelled one with the same key. */
export function without<Item>(items: Item[], others: Item[], keyOf: (item: Item) => string = String): Item[] {
  const cancelling = groupBy(others, keyOf);
  return items.filter((item) => cancelling.get(keyOf(item))?.pop() === undefined);
}

export function uniqueBy<Item>(items: Item[], keyOf: (item: Item) => string = String): Item[] {
  return [...groupBy(items, keyOf).values()].flatMap((group) => group.slice(0, 1));
}

/** Undefined takes the entry out. */
export function withEntry<T>(
  record: Record<string, T>,
  name: string,
  value: T | undefined,
): Record<string, T> {
  const { [name]: _replaced, ...rest } = record;
  return value === undefined ? rest : { ...record, [name]: value };
}
