/** Remembers a function of two immutable objects, for as long as both live. */
export function memoisePair<A extends object, B extends object, T>(
  compute: (a: A, b: B) => T,
): (a: A, b: B) => T {
  const known = new WeakMap<A, WeakMap<B, T>>();
  return (a, b) => {
    const ofA = known.get(a) ?? new WeakMap<B, T>();
    known.set(a, ofA);
    if (!ofA.has(b)) ofA.set(b, compute(a, b));
    return ofA.get(b) as T;
  };
}
