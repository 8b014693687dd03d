// What a file's name and folder say about its being a check, in any language.

const TEST_FOLDER =
  /(?:^|\/)(?:tests?|__(?:tests|snapshots|mocks|fixtures)__|test[_-]?data|tap-snapshots|test[_-](?:utils?|helpers?|support)|testutil|src\/(?:it|\w+Test|testFixtures))\//;
/** Inside the product's own source, these can be part of the product. */
const LIKELY_TEST_FOLDER = /^(?:(?!(?:src|lib)\/)[^/]+\/)*?(?:specs?|e2e|snapshots|golden|fixtures|t)\//;
const TEST_NAME =
  /[^/][._-](?:test|spec)s?\.\w+$|(?:^|\/)test[_-][^/]*$|(?:^|\/)tests\.(?:rs|py)$|^(?!(?:src|lib)\/)(?:.*\/)?(?:test|spec)s?\.\w+$|(?:^|\/)test(?:Utils?|Helpers?)\.\w+$|\.(?:snap|snapshot|golden|ambr|bats|feature)$/;
const EXPECTED_DATA =
  /(?:^|[/._-])(?:expected|golden|snapshots?|fixtures?|approved|test-?cases)(?:[._-][^/]*)?\.(?:json|txt|ya?ml|csv|xml|html|out|md)$/i;
const CHECKING_NAME = /(?:^|[/._-])(?:check|verify|repro|smoke|assert|validate|test)[^/]*$/i;

export function isTestPath(path: string): boolean {
  return [TEST_FOLDER, LIKELY_TEST_FOLDER, TEST_NAME, EXPECTED_DATA].some((pattern) => pattern.test(path));
}

/** For a file that the command runs. */
export function isNamedAsCheck(path: string): boolean {
  return CHECKING_NAME.test(path);
}

export function isDocumentation(path: string): boolean {
  return /\.(?:mdx?|rst|adoc|png|svg|jpe?g)$|(?:^|\/)(?:\.github|\.changeset|docs?)\/|(?:^|\/)(?:README|CHANGE|HISTORY|NEWS|LICEN[CS]E|AUTHORS|\.git)[^/]*$/i.test(
    path,
  );
}
