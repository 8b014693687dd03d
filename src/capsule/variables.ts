export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w{0,255}$/.test(name) && name !== '__proto__';
}

/** The OS locales that these variables name, apart from those that every system has. */
export function localeNames(env: Record<string, string | undefined>): string[] {
  const values = Object.entries(env).flatMap(
    ([name, value]) => (/^(LANG|LC_\w+)$/.test(name) && value) || [],
  );
  return [...new Set(values)].filter((value) =>
    /^[a-z]{2,3}_[A-Z]{2}(\.[\w-]{1,20})?(@[a-z]{1,20})?$/.test(value),
  );
}
