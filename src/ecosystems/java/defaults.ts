import type { Capsule } from '../../capsule/schema.js';
import type { ProjectDefaults, ProjectFiles } from '../ecosystem.js';
import { declaredJava, findJavaBuilds, readWrapper } from './builds.js';

export async function defaults(capsule: Capsule, files: ProjectFiles): Promise<ProjectDefaults | null> {
  const builds = await findJavaBuilds(capsule.command, files);
  if (!builds) return null;
  const java = await declaredJava(builds[0]?.folder ?? capsule.command.cwd, files);
  const tools: Record<string, string> = {};
  for (const { tool, folder } of builds) {
    const version = (await readWrapper(tool, folder, files))?.version;
    if (version) tools[tool] = version;
  }
  return { runtimes: java ? { java } : {}, tools, supported: java ?? undefined, resolved: {} };
}
