/** Variables whose value, or absence, every capsule records. So is the value of any other `LC_*`. */
export const recordedVariables = [
  'CI',
  'TERM',
  'FORCE_COLOR',
  'NO_COLOR',
  'NODE_ENV',
  'NODE_OPTIONS',
  'TZ',
  'LANG',
  'LANGUAGE',
  'LC_ALL',
  'LC_COLLATE',
  'LC_CTYPE',
  'LC_MESSAGES',
  'LC_MONETARY',
  'LC_NUMERIC',
  'LC_TIME',
  'PYTHONHASHSEED',
  'PYTHONDONTWRITEBYTECODE',
  'PYTHONIOENCODING',
  'PYTHONUTF8',
  'GOFLAGS',
  'CGO_ENABLED',
  'RUST_BACKTRACE',
];

// Set on most computers, or replaced by a machine's own, so their presence explains nothing.
const ambient = [
  /^(PATH|HOME|SHELL|SHLVL|EDITOR|VISUAL|PAGER|LESS\w*|MANPATH|INFOPATH|DISPLAY|HOSTNAME|HOSTTYPE|COLOR(TERM|FGBG)|LS_?COLORS|TMP|TEMP|TMPDIR|PS\d|TERM_\w+)$/i,
  /^(VIRTUAL_ENV\w*|CONDA_\w+|NVM_\w+|PYENV_\w+|GOPATH|GOROOT|(JAVA|CARGO|RUSTUP|PNPM)_HOME|TWIN_\w+)$/i,
  // macOS
  /^(Apple_\w+|COMMAND_MODE|HOMEBREW_\w+|LaunchInstanceID|SECURITYSESSIONID)$/,
  // Windows
  /^(PATHEXT|OS|COMSPEC|WINDIR|SYSTEM(ROOT|DRIVE)|(LOCAL)?APPDATA|(COMMON)?PROGRAM\w+|PROCESSOR_\w+|NUMBER_OF_PROCESSORS|PUBLIC|PROMPT|ALLUSERSPROFILE|DRIVERDATA|EFC_\w+|ONEDRIVE\w*|PSMODULEPATH|SESSIONNAME)$/i,
];

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w{0,255}$/.test(name) && name !== '__proto__';
}

/** The variables that were set and could matter, but whose values the capsule does not hold. */
export function nameOnlyVariables(
  env: Record<string, { state: string; value?: string | undefined }>,
): string[] {
  return Object.entries(env)
    .filter(([, { state, value }]) => state === 'set' && value === undefined)
    .map(([name]) => name)
    .filter((name) => !ambient.some((pattern) => pattern.test(name)));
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
