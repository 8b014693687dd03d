import { usageError } from '../support/errors.js';

const PUBLIC_SITE = 'https://github.com';
const PUBLIC_API = 'https://api.github.com';
const ISSUE_PATH = /^\/([\w-][\w.-]*\/[\w.-]+)\/(?:issues|pull)\/([1-9]\d{0,9})\/?$/;

/** github.com, or the user's own server. Its addresses may be private. */
export interface GitHub {
  apiUrl: string;
  graphqlUrl: string;
  /** The origins that serve its pages and attachments. */
  sites: string[];
  token: string | undefined;
}

export interface Issue {
  github: GitHub;
  /** `owner/name`. */
  repository: string;
  number: number;
  /** Set when the link names one comment. */
  commentId?: number;
}

/** The server that the variables name, as a runner sets them. */
export function configuredGitHub(token: string | undefined, env = process.env): GitHub {
  const apiUrl = urlIn(env, 'GITHUB_API_URL') ?? PUBLIC_API;
  const graphqlUrl = urlIn(env, 'GITHUB_GRAPHQL_URL') ?? `${apiUrl.replace(/\/v3$/, '')}/graphql`;
  const site = urlIn(env, 'GITHUB_SERVER_URL');
  const sites = site ? [site] : [PUBLIC_SITE, apiUrl.replace('://api.', '://')];
  return {
    apiUrl,
    graphqlUrl,
    sites: sites.map((url) => new URL(url).origin),
    token: token?.trim() || undefined,
  };
}

/** The issue that a link names, or null for any other link. */
export function issueAt(link: string, token: string | undefined, env = process.env): Issue | null {
  const url = URL.parse(link.trim());
  const [, repository, number] = ISSUE_PATH.exec(url?.pathname ?? '') ?? [];
  if (!url || !repository) return null;
  const github = serverOf(url, token, env);
  const comment = /^#issuecomment-(\d{1,15})$/.exec(url.hash)?.[1];
  const commentId = comment === undefined ? undefined : Number(comment);
  return github && { github, repository, number: Number(number), commentId };
}

export function issueName({ repository, number }: Issue): string {
  return `${repository}#${number}`;
}

function serverOf(url: URL, token: string | undefined, env: NodeJS.ProcessEnv): GitHub | null {
  const origin = /^(www\.)?github\.com$/.test(url.host) ? PUBLIC_SITE : url.origin;
  const configured = configuredGitHub(token, env);
  if (configured.sites.includes(origin)) return configured;
  // The token belongs to the user's own server.
  return origin === PUBLIC_SITE ? configuredGitHub(undefined, {}) : null;
}

function urlIn(env: NodeJS.ProcessEnv, name: string): string | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  const url = URL.parse(value);
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/$/, '');
  throw usageError(`${name} is not an http:// or https:// URL`, 'Correct it, or unset it for github.com.');
}
