import type { Estimate } from '../contract/evaluations';
import { groupBy } from '../contract/group-by';
import type { ModelRecord } from '../contract/models';
import { ownWords, type Role, type RoleAnalysis } from '../contract/roles';
import type { Services } from '../services';
import { layerBand } from '../tuning/layers';
import { bootstrap } from '../tuning/maths/ranking';
import { cosine } from '../tuning/maths/vectors';
import { directionAt } from './directions';

/** A role's results all come from one vector, so the interval resamples roles. */
const fewestRoles = 3;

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

/** By role and set of questions: the change under addition, as a share of the plain score. */
async function relativeChanges(
  { workspace }: Services,
  roles: Role[],
  model: ModelRecord,
): Promise<Map<string, number>> {
  const changes = new Map<string, number>();
  for (const { id } of roles) {
    for (const { quiz, plain, added } of (await workspace.roles.findVector(id, model.id))?.search?.results ?? []) {
      if (plain > 0) changes.set(`${id} ${quiz}`, added.value / plain);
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
        direction: directionAt({ ...stored.record, floats: stored.floats }, { layer, position: ownWords }),
      });
  }

  const models = await services.models.all();
  const changes = await Promise.all(models.map((one) => relativeChanges(services, roles, one)));
  const correlations = models.flatMap((first, at) =>
    models.slice(at + 1).flatMap((second, offset) => {
      const theirs = changes[at + 1 + offset]!;
      const shared = [...changes[at]!.keys()].filter((cell) => theirs.has(cell));
      const byRole = groupBy(shared, (cell) => cell.split(' ')[0]!).map((cells) =>
        cells.map((cell): [number, number] => [changes[at]!.get(cell)!, theirs.get(cell)!]),
      );
      const pairs = byRole.flat();
      if (byRole.length < fewestRoles) return [];
      const rho: Estimate = { value: spearman(pairs), interval: bootstrap(byRole, spearman) };
      return { models: [first.name, second.name] as [string, string], cells: pairs.length, rho };
    }),
  );
  const cosines = built.map((row) => built.map((column) => cosine(row.direction, column.direction)));
  return { similarity: { layer, roles: built.map(({ name }) => name), cosines }, correlations };
}
