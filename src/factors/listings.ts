/** The names in each folder that these files are in or under. The top one is `.`. */
export function listingsOf(paths: readonly string[]): Map<string, string[]> {
  const listings = new Map<string, string[]>();
  const add = (path: string): void => {
    const slash = path.lastIndexOf('/');
    const folder = slash < 0 ? '.' : path.slice(0, slash);
    const names = listings.get(folder);
    if (names) names.push(path.slice(slash + 1));
    else {
      listings.set(folder, [path.slice(slash + 1)]);
      if (slash >= 0) add(folder);
    }
  };
  for (const path of paths) add(path);
  return listings;
}
