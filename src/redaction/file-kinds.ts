import { isSourceFile } from '../ecosystems/files.js';
// What a file's name and folder say about its content. Paths start at the project's root.
import { strengthOf } from './names.js';

const SETTINGS = /\.(?:properties|ini|cfg|co?nf|toml|ya?ml|tfvars)$|^\.\w+rc$/;
const TRANSLATION = /(?:^|[/_.-])(?:i18n|l10n|locales?|langs?|translations?|messages|strings)(?![a-z])/i;
const EXAMPLE = /(?:^|[._-])(?:example|sample|template|dist)(?![a-z])/i;
const DOTENV = /^\.(?:env(?:rc$|$|[._-])|flaskenv$|dev\.vars)|\.env$/;

const KEY_EXTENSION =
  /\.(?:key|pem|p8|p12|pfx|ppk|jks|keystore|secrets?|token|pass|passwd|password|pwd?|tfvars|tfstate)$/i;
const DATA_EXTENSION =
  /\.(?:txt|json|ya?ml|toml|ini|cfg|conf|properties|xml|csv|dat|b64|base64|hex|bak|old|local)$/i;
const LOGIN_FILE =
  /^(?:[._]netrc|\.(?:pypirc|git-credentials|pgpass|my\.cnf|s3cfg|boto)|\.?htpasswd|kubeconfig|id_(?:rsa|dsa|ecdsa|ed25519)\w*|client_secret.*\.json|service[_-]?account.*\.json)$/i;
const LOGIN_FOLDER = /(?:^|\/)\.(?:ssh|aws|gnupg|kube)\/|(?:^|\/)\.docker\/(?:config\.json|.*\.pem)$/;
const PRIVATE_FOLDER = /(?:^|\/)(?:[._]?(?:secrets?|credentials|creds)|\.keys)\//i;

/** Lines of `name=value` or `name: value`, other than a program's own texts. */
export function isSettingsFile(path: string): boolean {
  return SETTINGS.test(nameOf(path)) && !TRANSLATION.test(path);
}

export function isDotenvFile(path: string): boolean {
  return DOTENV.test(nameOf(path)) && !isSourceFile(path);
}

/** Unlike its example, which is made to be published. */
export function isPrivateDotenv(path: string): boolean {
  return isDotenvFile(path) && !EXAMPLE.test(nameOf(path));
}

/** It exists to hold secrets: `config/master.key`, `db_password.txt`, `secrets/stripe`. */
export function isSecretFile(path: string): boolean {
  const name = nameOf(path);
  if (EXAMPLE.test(name) || /^(?:\.git(?:ignore|keep|attributes)|\.keep|readme.*)$|\.pub$/i.test(name))
    return false;
  if (KEY_EXTENSION.test(name) || LOGIN_FILE.test(name) || LOGIN_FOLDER.test(path)) return true;
  const stem = name
    .replace(DATA_EXTENSION, '')
    .replace(/\.(?:prod|production|dev|development|staging|test|local)$/, '');
  // Any other extension is that of code, a page or a document.
  if (stem === name && /.\.\w+$/.test(name)) return false;
  if (TRANSLATION.test(path) || /(?:^|\/)(?:bin|scripts|\.github)\//.test(path)) return false;
  const strength = strengthOf(stem);
  const isPlain = /^[^.]+(?:\.txt)?$/.test(name);
  return (
    PRIVATE_FOLDER.test(path) ||
    (isPlain && /(?:^|\/)(?:private|keys)\//.test(path)) ||
    /(?:recovery|backup)[_-]?codes/i.test(stem) ||
    strength === 'sure' ||
    strength === 'likely'
  );
}

/** A lockfile, a manifest or a package manager's settings, whose links lead to registries. */
export function isPackageFile(path: string): boolean {
  return /(?:[.-]lock(?:\.\w+)?|shrinkwrap\.json|package\.json|(?:requirements|constraints)[^/]*(?:\/[^/]+)?\.(?:txt|in)|pyproject\.toml|Pipfile|pip\.(?:conf|ini)|(?:uv|Cargo|bunfig|\.cargo\/config)\.toml|\.(?:npm|yarn|conda)rc(?:\.yml)?|environment\.ya?ml|(?:pom|settings)\.xml|\.gradle(?:\.kts)?|Gemfile|composer\.json|nuget\.config)$/i.test(
    path,
  );
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
