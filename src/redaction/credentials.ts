// Secrets that their place gives away: in a URL, a header or a well-known command.
import { isPlaceholder, looksCryptic, looksRandom } from './looks.js';
import { matchAt, type Span, shifted, spansOf } from './span.js';
import { isOpaque } from './values.js';

interface Form {
  rule: string;
  /** Its one group is the secret, and ends the match. */
  pattern: RegExp;
  accept?: (value: string) => boolean;
}

const isLiteral = (value: string): boolean => !isPlaceholder(value) && !value.includes('${');
const isToken = (value: string): boolean => isOpaque(value, 16);
const isHeaderValue = (value: string): boolean =>
  isLiteral(value) && (looksCryptic(value) || value.endsWith('='));

const ARGUMENT = String.raw`["']?((?<=')[^'\n]{1,200}|(?<=")[^"\n]{1,200}|[^\s"'-][^\s"']{0,200})`;
const command = (programs: string, flag: string): Form => ({
  rule: 'password',
  pattern: new RegExp(String.raw`\b(?:${programs})(?= )[^\n|;&]{0,300}? (?:${flag})${ARGUMENT}`, 'g'),
  accept: isLiteral,
});

/** Each group's forms are tried only on lines that hold its hint. */
const GROUPS: { hint: RegExp; forms: Form[] }[] = [
  {
    hint: /:\\?\/\\?\//g,
    forms: [
      {
        rule: 'url-password',
        // A port followed by a path is no password: `localhost:3000/@vite/client`.
        pattern:
          /:\\?\/\\?\/[^\s:/"'<>[\]]{0,200}:(?!\d{1,5}[/?#,]|[\\/])((?:[^\s/"<>]{1,2000}|[^\s@"<>]{1,200}))(?=@[\w[$<{/%-])/g,
        accept: isLiteral,
      },
      {
        rule: 'url-password',
        pattern: /:\/\/([\w.%~-]{16,2000})(?=(?::|:x-oauth-basic)?@)/g,
        accept: isToken,
      },

      {
        rule: 'webhook-url',
        pattern:
          /\.(?:slack\.com\/(?:services|workflows|triggers)|(?:office\.com\/webhook(?:b2)?)|zapier\.com\/hooks\/catch)\/([\w@/-]{16,400})/g,
        accept: looksRandom,
      },
      { rule: 'webhook-url', pattern: /\/api\/webhooks\/\d{1,24}\/([\w-]{20,400})/g },

      {
        rule: 'secret',
        pattern: /[?&](?:code|jwt|ticket|otp|assertion|appid)=([\w.%=/+~-]{16,8192})/g,
        accept: isToken,
      },
    ],
  },
  {
    hint: /@tcp\(|@unix\(|jdbc:oracle|%3A%2F%2F/g,
    forms: [
      {
        rule: 'url-password',
        pattern: /\w:(?<!<redacted:)([^\s:"'`]{1,200})(?=@(?:tcp|unix)\()/g,
        accept: isLiteral,
      },
      {
        rule: 'url-password',
        pattern: /jdbc:oracle:\w{1,8}:\w{1,64}\/([^\s@]{1,200})(?=@)/g,
        accept: isLiteral,
      },
      {
        rule: 'url-password',
        pattern: /%3A%2F%2F[\w.-]{0,100}%3A((?:[\w.~-]|%25){1,200})(?=%40)/g,
        accept: isLiteral,
      },
    ],
  },
  {
    hint: /uthoriz|UTHORIZ|earer |Basic /g,
    forms: [
      {
        rule: 'authorization',
        pattern:
          /authorization[\\"'\] \t]{0,6}(?:[:=,]|=>)[\\"'`[ \t]{0,8}(?:[a-z-]{3,16} )?(?!AWS4)([\w+/=.~:%|-]{6,8192})(?![\w(])/gi,
        accept: isHeaderValue,
      },
      { rule: 'authorization', pattern: /\bresponse=\\?"([\da-f]{32,128})/g },
      {
        rule: 'authorization',
        pattern: /(?:[Bb]earer|Basic) ([\w+/=.~%|-]{12,8192})/g,
        accept: (value) => isOpaque(value, 12),
      },
    ],
  },
  {
    hint: /curl |mysql|mariadb|sshpass|login |redis-cli|mongo|sqlcmd|ldap[sam]|twine |openssl |zip -|http -/g,
    forms: [
      command(
        'curl|http',
        String.raw`(?:-[a-zA-Z]{0,4}[uU] ?|-a |--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:"']{0,100}:(?!//)`,
      ),
      command('mysql(?:dump|admin|sh)?|mariadb(?:-dump)?', '-p'),
      command('sshpass', '(?<=sshpass )-p ?'),
      command(
        '(?:docker|podman|buildah|skopeo|registry|az|oc|cf) login|mongo(?:sh|dump|restore|export|import)?|twine',
        '-p ',
      ),
      command('redis-cli', '-a '),
      command('sqlcmd|zip|unzip', '-P '),
      command('ldap(?:search|add|modify)', '-w '),
      command('openssl', '-pass(?:in|out|word)? pass:|-k '),
      {
        rule: 'secret',
        pattern: /curl[^\n]{0,300}? (?:-u|--user) ["']?([\w-]{16,400})(?=:(?:["'\s]|$))/g,
        accept: isToken,
      },
    ],
  },
  {
    hint: /IDENTIFIED |identified by|Auth\(|auth ?=|:5432:|:\*:/g,
    forms: [
      {
        rule: 'password',
        pattern: /identified (?:with \w{1,40} )?by ['"]([^'"\n]{1,200})/gi,
        accept: isLiteral,
      },
      {
        rule: 'password',
        pattern: /[aA]uth(?: ?= ?)?\(["'][^"'\n]{1,100}["'], ?["']([^"'\n]{1,200})/g,
        accept: isLiteral,
      },
      {
        rule: 'password',
        pattern: /^ ?[\w.*-]{1,200}:(?:5432|\*):[\w*-]{1,64}:[\w*-]{1,64}:(\S{1,200})/gm,
        accept: isLiteral,
      },
    ],
  },
];

const COOKIE_HEADER =
  /(?:(?:ookie|OOKIE)[\\"'\] \t]{0,6}(?:[:=, ]|=>)|curl[^\n]{0,300}? -b )[\\"'`[\s]{0,16}([\w.$-]{1,100}=[^\n]{1,8192})/g;
const COOKIE =
  /(?<![\w.$-])(?!(?:expires|path|domain|samesite|max-age)=)[\w.$-]{1,100}="?([^\s;"'`\\]{8,})/gi;

export function findCredentials(text: string): Span[] {
  const byForm = GROUPS.flatMap(({ hint, forms }) =>
    linesWith(text, hint).flatMap(({ start, end }) =>
      forms.flatMap(({ pattern, rule, accept }) =>
        shifted(spansOf(text.slice(start, end), pattern, rule, accept), start),
      ),
    ),
  );
  // A list of cookies may start on the line below its name.
  const cookies = linesWith(text, /ookie|OOKIE|curl /g).flatMap(({ start, end }) =>
    shifted(findCookies(text.slice(start, endOfLine(text, end + 1))), start),
  );
  return [...byForm, ...cookies];
}

function linesWith(text: string, hint: RegExp): { start: number; end: number }[] {
  const lines: { start: number; end: number }[] = [];
  for (let hit = matchAt(hint, text, 0); hit; ) {
    const end = endOfLine(text, hit.index);
    lines.push({ start: text.lastIndexOf('\n', hit.index) + 1, end });
    hit = matchAt(hint, text, end);
  }
  return lines;
}

function endOfLine(text: string, position: number): number {
  const end = text.indexOf('\n', position);
  return end < 0 ? text.length : end;
}

function findCookies(text: string): Span[] {
  const isSecret = (value: string): boolean =>
    isLiteral(value) && (looksCryptic(value) || value.length >= 10);
  return spansOf(text, COOKIE_HEADER, 'cookie').flatMap(({ start, end }) =>
    shifted(spansOf(text.slice(start, end), COOKIE, 'cookie', isSecret), start),
  );
}
