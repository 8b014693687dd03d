import { parseRequirements, type Requirement } from '../requirement.js';
import { applicable, distributions } from './programs.js';

/** What each installed package requires on this machine, extras aside. */
type Graph = Map<string, Requirement[]>;

export function dependencyGraph(): Graph {
  const declared = distributions().map(({ name, requires }) => ({
    name,
    needs: parseRequirements(requires),
  }));
  const holding = new Set(applicable(declared.flatMap(({ needs }) => needs)));
  return new Map(declared.map(({ name, needs }) => [name, needs.filter((need) => holding.has(need))]));
}

export function reachable(graph: Graph, roots: string[]): Set<string> {
  const reached = new Set(roots);
  for (const name of reached) for (const next of graph.get(name) ?? []) reached.add(next.name);
  return reached;
}
