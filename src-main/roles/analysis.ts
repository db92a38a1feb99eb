import type { Estimate } from '../contract/evaluations';
import type { ModelRecord } from '../contract/models';
import type { Role, RoleAnalysis } from '../contract/roles';
import type { Services } from '../services';
import { layerBand } from '../tuning/layers';
import { bootstrap } from '../tuning/maths/ranking';
import { cosine } from '../tuning/maths/vectors';
import { directionAt } from './directions';

const fewestCells = 5;

/** Pearson's correlation of the ranks. Equal values share their mean rank. */
export function spearman(pairs: [number, number][]): number {
  const centredRanks = (values: number[]): Float32Array => {
    const sorted = values.toSorted((a, b) => a - b);
    return Float32Array.from(
      values,
      (value) => (sorted.indexOf(value) + sorted.lastIndexOf(value) - values.length + 1) / 2,
    );
  };
  return cosine(centredRanks(pairs.map(([first]) => first)), centredRanks(pairs.map(([, second]) => second)));
}

/** By role and category: the change under addition, as a share of the plain score. */
async function relativeChanges(
  { workspace }: Services,
  roles: Role[],
  model: ModelRecord,
): Promise<Map<string, number>> {
  const changes = new Map<string, number>();
  for (const { id } of roles) {
    for (const { category, plain, added } of (await workspace.roles.findVector(id, model.id))?.search?.results ?? []) {
      if (plain > 0) changes.set(`${id} ${category}`, added.value / plain);
    }
  }
  return changes;
}

export async function analyseRoles(services: Services, model: ModelRecord): Promise<RoleAnalysis> {
  const roles = await services.workspace.roles.all();
  const [layer = 1] = layerBand(model.layers, 0.6, 0.6);
  const built: { name: string; direction: Float32Array }[] = [];
  for (const { id, name } of roles) {
    const stored = await services.workspace.roles.loadVector(id, model.id);
    if (stored?.record.pick)
      built.push({
        name,
        direction: directionAt({ ...stored.record, floats: stored.floats }, { layer, position: -1 }),
      });
  }

  const models = await services.models.all();
  const changes = await Promise.all(models.map((one) => relativeChanges(services, roles, one)));
  const correlations = models.flatMap((first, at) =>
    models.slice(at + 1).flatMap((second, offset) => {
      const theirs = changes[at + 1 + offset]!;
      const pairs = [...changes[at]!].flatMap(([cell, change]): [number, number][] =>
        theirs.has(cell) ? [[change, theirs.get(cell)!]] : [],
      );
      if (pairs.length < fewestCells) return [];
      const rho: Estimate = {
        value: spearman(pairs),
        interval: bootstrap(
          pairs.map((pair) => [pair]),
          spearman,
        ),
      };
      return { models: [first.name, second.name] as [string, string], cells: pairs.length, rho };
    }),
  );
  const cosines = built.map((row) => built.map((column) => cosine(row.direction, column.direction)));
  return { similarity: { layer, roles: built.map(({ name }) => name), cosines }, correlations };
}
