import { opendirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { guestPaths } from '../support/guest-paths.js';
import { sha256 } from '../support/hash.js';
import { shellWord } from '../support/shell.js';
import { digest } from './digest.js';
import { type Factor, singleValue } from './factor.js';
import { listingsOf } from './listings.js';

const MAX_RECORDED_NAMES = 1000;
const MAX_ORDERED_NAMES = 5000;
const MARK_LENGTH = 6;
const NAMED_ORDERS = ['alphabetical', 'reversed'];
const LISTINGS = `${guestPaths.root}/listings.json`;
const DONE = `${guestPaths.root}/listings-ordered`;
const IN_NAMESPACE = 'unshare --user --map-root-user --mount';

/** The order in which the disk gives a folder's entries. A capsule holds a short hash of each, and no name. */
export const listingOrder: Factor = {
  ...singleValue('listingOrder', {
    read: ({ os }) => os.listingOrder,
    show: (order) => (order === null || NAMED_ORDERS.includes(order) ? order : digest(order)),
    word(order) {
      if (order === null) return "folders listed in the order of the machine's disk";
      return `folders listed in ${NAMED_ORDERS.includes(order) ? order : "the reporter's"} order`;
    },
  }),
  async probe({ root, paths }) {
    const listed = someListings(await paths(), MAX_RECORDED_NAMES).map(([folder, names]) =>
      asListed(join(root, folder), names).map((name) => posix.join(folder, name)),
    );
    const isAlphabetical = listed.every((entries) => entries.join() === entries.toSorted().join());
    return { os: { listingOrder: isAlphabetical ? 'alphabetical' : listed.flat().map(markOf).join('') } };
  },
  // The project moves into memory for it, from where its files cannot be renamed to other folders.
  standIn: ({ listingOrder: order }) => (order ? { listingOrder: null } : undefined),
  apply({ listingOrder: order, user }, setup) {
    if (!order) return;
    setup.programs.push('order-listings');
    setup.files.push({ path: LISTINGS, content: JSON.stringify(listingsIn(order, setup.paths)) });
    const inside = [
      `NODE_OPTIONS= LD_PRELOAD= ${guestPaths.node} ${guestPaths.root}/order-listings.cjs ${LISTINGS} >/dev/null 2>&1 && : >${DONE}`,
      'cd "$PWD"',
      `exec ${user === 'root' ? '' : 'setpriv --bounding-set=-all,+setfcap --inh-caps=-all'} "$@"`,
    ].join('\n');
    setup.wrappers.push(
      `! ${IN_NAMESPACE} true 2>/dev/null || exec ${IN_NAMESPACE} /bin/sh -c ${shellWord(inside)} twin "$@"\nexec "$@"`,
    );
    setup.checks.push({
      key: 'listingOrder',
      test: `[ -e ${DONE} ]`,
      note: 'This backend cannot set the order in which folders are listed.',
    });
  },
  guesses: (own) =>
    own.listingOrder === undefined ? NAMED_ORDERS.map((order) => ({ listingOrder: order })) : [],
  usual: ({ listingOrder: order }) => ({
    listingOrder: order && (order === 'alphabetical' ? null : 'alphabetical'),
  }),
  others: () => NAMED_ORDERS.map((order) => ({ listingOrder: order })),
};

function markOf(path: string): string {
  return sha256(path).slice(0, MARK_LENGTH);
}

function listingsIn(order: string, paths: readonly string[]): Record<string, string[]> {
  const marks = NAMED_ORDERS.includes(order) ? [] : (order.match(new RegExp(`.{${MARK_LENGTH}}`, 'g')) ?? []);
  const ranks = new Map(marks.map((mark, rank) => [mark, rank]));
  return Object.fromEntries(
    someListings(paths, MAX_ORDERED_NAMES).map(([folder, names]) => {
      const rankOf = (name: string): number => ranks.get(markOf(posix.join(folder, name))) ?? ranks.size;
      const sorted = names.toSorted().sort((one, other) => rankOf(one) - rankOf(other));
      return [folder, order === 'reversed' ? sorted.reverse() : sorted];
    }),
  );
}

/** The smallest folders that have an order, up to so many names. */
function someListings(paths: readonly string[], maxNames: number): [string, string[]][] {
  let total = 0;
  return [...listingsOf(paths)]
    .filter(([, names]) => names.length > 1)
    .sort(([, one], [, other]) => one.length - other.length)
    .filter(([, names]) => {
      total += names.length;
      return total <= maxNames;
    });
}

/** `readdir` would sort them. */
function asListed(folder: string, names: string[]): string[] {
  const listed: string[] = [];
  try {
    const entries = opendirSync(folder);
    for (let entry = entries.readSync(); entry; entry = entries.readSync()) listed.push(entry.name);
    entries.closeSync();
  } catch {
    // The command may have removed it.
  }
  return listed.filter((name) => names.includes(name));
}
