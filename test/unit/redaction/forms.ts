// Generated, fake secrets in forms that the shared samples lack, and texts that only look like secrets.
import { createHash } from 'node:crypto';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const DIGITS = '0123456789';
const ALNUM = LOWER + LOWER.toUpperCase() + DIGITS;

export function generator(seed) {
  let calls = 0;
  const bytes = (length) =>
    createHash('shake256', { outputLength: length }).update(`${seed}/${calls++}`).digest();
  const from = (alphabet) => (length) =>
    [...bytes(length)].map((byte) => alphabet[byte % alphabet.length]).join('');
  const [alnum, hex, digits] = [from(ALNUM), from('0123456789abcdef'), from(DIGITS)];
  return {
    bytes,
    alnum,
    hex,
    digits,
    lower: from(LOWER + DIGITS),
    safe: (length) => from(`${ALNUM}-_`)(length - 1) + alnum(1),
    base64: (length) => bytes(length).toString('base64'),
    word: () => Array.from({ length: 5 }, () => from('bdfgklmnprstvz')(1) + from('aeiou')(1)).join(''),
    uuid: () => [8, 4, 4, 4, 12].map(hex).join('-'),
  };
}

/** Prefixes are written with a `|` inside, so that no scanner takes this file for a leak. */
const TOKENS = `gh|o_ alnum36, gh|u_ alnum36, gl|rt- safe20, gl|ptt- hex40, dckr|_pat_ safe27, sh|pat_ hex32, sq0|atp- safe22,
  rk|_live_ alnum24, wh|sec_ alnum32, S|K hex32, xo|xp-1234567890- alnum32, xa|pp-1-A0- hex40, GOC|SPX- safe28, ya|29. safe90,
  da|pi hex32, dp.|pt. alnum43, lin|_api_ alnum40, nt|n_ alnum46, fi|gd_ safe40, PM|AK- hex58, pu|l- hex40, hv|s. safe90,
  gl|sa_ alnum41, NR|AK- alnum27, snt|ryu_ hex64, sb|p_ hex40, nf|p_ alnum36, r|8_ alnum37, gs|k_ alnum52, xa|i- alnum80,
  pp|lx- alnum48, s|k- alnum48, s|k- hex32, sk-|or-v1- hex64, ruby|gems_ hex48, ci|o alnum32, o|y2 lower43, ATA|TT3 safe180,
  ts|key-auth- alnum40, pscale|_pw_ safe43, HR|KU- safe60, sq|u_ hex40, ke|y- hex32, xkey|sib- hex64, 123456789:|AA safe33,
  bk|ua_ hex40, CCI|PAT_ alnum60, LT|AI alnum20, acme|_live_ alnum32, zo|rp_ alnum44, nv|api- safe64, abc8|Q~ safe34`;

const SETTINGS = [
  'password: %',
  'password = %',
  'db.password=%',
  'spring.datasource.password=%',
  'PGPASSWORD=% psql -h db',
  'password = "%"',
  "{ user: 'ada', pass: '%' }",
  "{'passwd': '%'}",
  '{\\"password\\":\\"%\\"}',
  "'password' => '%',",
  'const dbPassword: string = "%";',
  'apiSecret := "%"',
  "os.environ['DB_PASSWORD'] = '%'",
  "define('DB_PASSWORD', '%');",
  "const secret = process.env.JWT_SECRET || '%';",
  '<password>%</password>',
  '<add key="ApiKey" value="%" />',
  '- name: DB_PASSWORD\n  value: %',
  'client_secret: |\n  %',
  'Server=db;User Id=sa;Password=%;Encrypt=true',
  'Driver={x};UID=sa;PWD=%;',
  'host=db user=app password=% dbname=shop',
  'jdbc:mysql://db/shop?user=app&password=%&ssl=true',
  'jdbc:oracle:thin:scott/%@db:1521/x',
  'app:%@tcp(db:3306)/shop',
  'amqps://app:%@mq.example.com/',
  'https://ada@example.com:%@git.example.com/x',
  'machine example.com login ada password %',
  'db.example.com:5432:shop:app:%',
  'requirepass %',
  'ENV API_SECRET %',
  "CREATE USER a IDENTIFIED BY '%';",
  "ALTER ROLE a WITH PASSWORD '%';",
  "requests.get(url, auth=('ada', '%'))",
  'curl -sS -u ada:% https://example.com',
  'mysql -u root -p% shop',
  'sshpass -p % ssh host',
  'docker login -u ada -p % registry.example.com',
  'redis-cli -h cache -a % ping',
  'keytool -list -storepass %',
  'java -Ddb.password=% -jar app.jar',
  'openssl rsa -passin pass:% -in a',
  'tool --client-secret "%"',
  "Command '['mysql', '--password', '%']' failed",
  'Config(password=%, retries=1)',
  'dbpwd=%',
  'tool --token %',
  'passphrase: "Horse % staple"',
];

const OPAQUE = [
  'token: %',
  'Authorization: AWS4-HMAC-SHA256 Credential=a/b, Signature=%',
  'GITEA_TOKEN=%',
  'DD_KEY=%',
  'tool --token %',
  'X-Auth-Token: %',
  'PRIVATE-TOKEN: %',
  'Ocp-Apim-Subscription-Key: %',
  'Authorization: Token %',
  '"authorization": "%"',
  'Proxy-Authorization: Basic %',
  "req.setHeader('Authorization', 'Bearer %')",
  'Set-Cookie: id=%; Path=/; HttpOnly',
  "'set-cookie': [ 'connect.sid=%; Path=/' ]",
  'curl -b "s=%" https://example.com',
  'https://a.example.com/f?sv=2024&sig=%&sp=r',
  'https://a.example.com/f?Expires=1&Signature=%',
  'https://a.example.com/f?X-Goog-Signature=%',
  'https://a.example.com/cb?code=%&state=1',
  'https://a.example.com/#access_token=%',
  'https://%@git.example.com/a.git',
  'https://hooks.slack.com/services/T0AAAAAAA/B0AAAAAAA/%',
  'https://discord.com/api/webhooks/123456789/%',
  '{"auths":{"r":{"auth":"%"}}}',
  'Invalid API key: %',
  'login failed with token %',
  'secret_key_base: %',
  'builder.setApiKey("%")',
];

export function samples(seed) {
  const random = generator(seed);
  const sample = (form, secret) => ({
    kind: form,
    secret,
    where: 'output',
    text: `${form.split('%').join(secret)}\n`,
  });
  const tokens = TOKENS.split(/,\s+/).map((entry) => {
    const [, prefix, alphabet, length] = /(\S+) (\D+)(\d+)/.exec(entry);
    return {
      ...sample('request failed for % (401)', prefix.replace('|', '') + random[alphabet](Number(length))),
      kind: prefix,
    };
  });
  const passwords = () => [random.alnum(14), random.word(), `${random.word()}!${random.digits(3)}`];
  return [
    ...tokens,
    ...SETTINGS.flatMap((form) => passwords().map((secret) => sample(form, secret))),
    ...OPAQUE.flatMap((form) => [random.alnum(24), random.hex(40)].map((secret) => sample(form, secret))),
  ];
}

export function benign(seed) {
  const { hex, base64, uuid, digits, alnum } = generator(seed);
  return [
    `github.com/pkg/errors v0.9.1 h1:${base64(32)}`,
    `checksum = "${hex(64)}"`,
    `--hash=sha256:${hex(64)}`,
    `resolved "https://example.com/js-tokens/-/js-tokens-4.0.0.tgz#${hex(40)}"`,
    `cache key: ${hex(32)}`,
    `key: linux-node-${hex(64)}`,
    `{ key: '${uuid()}', sessionId: '${uuid()}' }`,
    `signature: ${hex(16)}`,
    `uses: actions/checkout@${hex(40)}`,
    `image: example.com:5000/app@sha256:${hex(64)}`,
    `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5${base64(36)} ada`,
    `publicKey: '${base64(32)}'`,
    `Expected: "${hex(32)}"\nReceived: "${hex(32)}"`,
    `customer cus_${alnum(14)} not found`,
    `tokens: ${digits(6)}`,
    `token_expires_at=${digits(10)}`,
    ...`--- PASS: TestParse2024 (0.00s)
PASS src/auth/password.test.ts
# pass 1204
tests/test_auth.py::test_password PASSED [ 10%]
test auth::tests::secret ... ok
"js-tokens": "^4.0.0",
"jsonwebtoken": "9.0.2",
"cookie": "0.6.0",
password: z.string().min(8),
password: hashedPassword,
password: Optional[str] = None
self.password = password
connect(user=user, password=candidate)
pub secret: Vec<u8>,
let api_key = std::env::var("API_KEY")?;
Password string ${'`json:"password"`'}
password: 'Password is required',
type: show ? 'text' : 'password',
fields = ['password', 'nickname']
<input type="password" name="password" />
credentials: 'same-origin',
token: 'IDENTIFIER'
{ type: 'Punctuator', token: '===' }
Unexpected token: punc
password: must be at least 8 characters
password: ********
PASSWORD_MIN_LENGTH=12
PASSWORD_FILE=/run/secrets/db
private_key: ./certs/server.key
DB_PASSWORD=$DB_PASSWORD
POSTGRES_PASSWORD: postgres
postgres://user:password@localhost/db
ssh://git@example.com:2222/a.git
https://example.com:8443/@scope/pkg
file:///app/node_modules/@a/b/index.js:1:2
Authorization: Bearer <token>
Basic authentication is disabled
the --password flag is required
--password PASSWORD
--token-file token.txt
docker run -p 8080:80 -u 1000:1000 app
mysql -u root -p shop
mkdir -p build/secret
Cookie: theme=dark; lang=en
npm_config_registry_timeout_milliseconds
hf_hub_download_with_retries_and_backoff
sk-learn-compatible-estimator-with-a-very-long-name
at Object.getToken (src/token.ts:12:5)
KeyError: 'access_token'
secretName: payments-tls
author: ada1815`.split('\n'),
  ];
}
