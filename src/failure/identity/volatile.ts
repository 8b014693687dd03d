type Rule = [pattern: RegExp, replacement: string];

const DATE = String.raw`\d{4}[-/]\d\d[-/]\d\d[T ]`;
const TIME = String.raw`\d\d?:\d\d:\d\d`;
const ZONE = String.raw`(?:Z| ?[+-]\d\d:?\d\d| UTC| [AP]M)?`;
const DURATION = String.raw`(?:\d+m ?)?\d+(?:[.,]\d+)? ?(?:[mµun]?s|secs?|seconds?|milliseconds)\b`;

/** What no test can have meant to assert. */
const EVERYWHERE: Rule[] = [
  [/\b(at|address) 0x[\da-f]{6,16}\b/gi, '$1 <address>'],
  [/\b0xc0[\da-f]{8}\b|(?<=\)\()0x[\da-f]{9,12}(?=\))|(?<=#<[\w:]{1,80}:)0x[\da-f]{8,16}/g, '<address>'],
  [/\b([A-Z][\w$]{0,80};?)@[\da-f]{5,8}\b(?!\.\w)/g, '$1@<address>'],
  [/\bid='\d{9,}'/g, "id='<address>'"],
  [/ (?:time|timestamp|hostname)="[^"]{0,80}"(?<=<test(?:case|suites?) .{0,1000})/g, ''],
  // Systems hand out ports from 32768 up.
  [/(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|::1?):(?:3[2-9]|[4-6]\d)\d{3}\b/g, '$1:<port>'],
];

/** What varies in messages and logs, but counts in an asserted value. */
const OUTSIDE_VALUES: Rule[] = [
  [
    new RegExp(
      String.raw`(^\W{0,2}|^\[?[A-Z]{4,7}\]? +\[?|\[|\b(?:time|ts|timestamp|at)"?[=:] ?"?)(?:${DATE})?${TIME}(?:[.,]\d+)?${ZONE}`,
      'g',
    ),
    '$1<time>',
  ],
  [new RegExp(String.raw`(?:${DATE}|\b)${TIME}[.,](?!0+(?!\d))\d+${ZONE}`, 'g'), '<time>'],
  [/\b(time|ts|timestamp)("?[=:] ?)1\d{9,12}\b/g, '$1$2<time>'],
  [
    new RegExp(
      String.raw`(\b(?:in|after|took|elapsed|time|duration|real|user|sys)[:=]?\s{1,12}|[([])${DURATION}`,
      'gi',
    ),
    '$1<duration>',
  ],
  [/\b(pid|ppid|process|thread|tid|goroutine|worker|seed)("?[ :=#]{1,3})\d+/gi, '$1$2<id>'],
  [/\b((?:duration|elapsed)(?:_?ms)?"?(?:[=:] ?| ))\d[\d.]*/gi, '$1<duration>'],
  // A test's own instants are round, and the clock's are not.
  [/(?<![\d.])1[6-9]\d{8}(?!000)\d{3}(?!\d)/g, '<time>'],
  [
    /\b((?:req(?:uest)?|trace|span|session|correlation|transaction|txn|job|run|task)(?:[ _-]?id)?["' :=#_-]{1,4})(?=[a-f]*\d)[\da-f]{8,64}\b(?!-)/gi,
    '$1<id>',
  ],
  // Which file is one too many depends on what else the process has open.
  [/(too many open files)\b.*/gi, '$1'],
  [/==\d+==|(?<=\w)\[\d{3,7}\](?=:)/g, '<id>'],
  [/\b(port"?[ :=]{1,3}|', )(?:3[2-9]|[4-6]\d)\d{3}\b/gi, '$1<port>'],
  [/\b0x[\da-f]{9,16}\b/gi, '<address>'],
  [/\b[\da-f]{8}-[\da-f]{4}-[47][\da-f]{3}-[\da-f]{4}-[\da-f]{12}\b/gi, '<uuid>'],
  [/(\.[a-z]{1,5})(?::\d+(?::\d+)?|\(\d+,\d+\))(?<!\.(?:com|org|net|io|dev|test|local):\d+)/g, '$1'],
  [/(\.[a-z]{1,5}["']?[,:]? |^\S{0,80}sh: )(?:line )?\d+(?=[:,)]|\.?$)/g, '$1'],
];

/** Replaces addresses, ports, times, process ids and line numbers. */
export function maskVolatile(line: string, isValue: boolean): string {
  if (!/\d|@|open files/.test(line)) return line;
  const rules = isValue ? EVERYWHERE : [...EVERYWHERE, ...OUTSIDE_VALUES];
  return rules.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), line);
}
