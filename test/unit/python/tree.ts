/** Project files from text by path. */
export const treeOf = (texts) => ({
  paths: Object.keys(texts),
  has: (path) => Object.hasOwn(texts, path),
  read: async (path) => texts[path] ?? null,
});
