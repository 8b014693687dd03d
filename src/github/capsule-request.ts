const UNKNOWN_URL = "git+<twin's https:// clone URL>";

/** What to post on an issue that has no capsule, after a line for the maintainer. */
export function capsuleRequest(gitUrl: string | undefined): string {
  return `To ask for one, ${gitUrl ? '' : 'fill in the URL that you got twin from and '}post this:

Could you send a capsule of this failure? It lets us rebuild your environment and check a fix in it.

1. Install twin, which needs git and Node 20.18 or later: \`npm install -g --allow-git=root ${gitUrl ?? UNKNOWN_URL}\`
2. Install the project's dependencies as you usually do.
3. Run the smallest command that fails through twin: \`twin capture -- <command>\`
4. Read \`twin-capsule.json\` before you post it. twin removes the secrets that it recognises, but the file holds the command's output and your uncommitted changes.
5. Attach the file to a comment here. In a private repository, paste its text in a code block.`;
}
