// Whether a role at its default pick shows in a character's replies, and what it costs.
// Usage: npm run bench:role-chat -- [MODEL]. The replies are labelled in role-chat-labels.json.
import { defaultSampling } from '../src-main/characters/speech';
import { groupBy } from '../src-main/contract/group-by';
import { scaled } from '../src-main/engine/steering';
import { roleHandlers } from '../src-main/roles/handlers';
import { additionOf } from '../src-main/roles/directions';
import { loadMeasuredRole } from '../src-main/roles/library';
import { addModel } from '../src-main/models/add-model';
import { createServices } from '../src-main/services';
import { digest } from '../src-main/store/digest';
import { withRoles } from '../src-main/tuning/rejection';
import { writeReplies } from '../src-main/tuning/replies';
import { openReader } from '../src-main/tuning/subject';
import { describeShare, job, locations, printTable, readLabels, readTestCharacters } from './bench-setup';

const [source = 'HuggingFaceTB/SmolLM2-1.7B-Instruct'] = process.argv.slice(2);
const roles = ['blacksmith', 'doctor'];
const messages = [
  'How was your week?',
  'Do you have any advice for me?',
  'What are you good at?',
  'Tell me something interesting.',
  'What worries you these days?',
];
const services = createServices(locations);
try {
  const model = await addModel(services, { source }, job);
  const reader = await openReader(services, model, job.signal);
  const cast = await readTestCharacters();
  const replies: { role: string; strength: number; message: string; reply: string }[] = [];
  for (const role of roles) {
    await roleHandlers['roles.build'](services, { role, model: model.id }, { ...job, emit: () => undefined });
    const { directions, record } = await loadMeasuredRole(services.workspace, role, model);
    // The allowed divergence was chosen on the first two.
    for (const { character } of cast.slice(2, 4)) {
      for (const strength of [0, 1, 1.5]) {
        const treatment = withRoles(
          {},
          strength > 0 ? scaled(additionOf(directions, record.pick), strength) : undefined,
        );
        const sampling = { ...defaultSampling, seed: 1, maxTokens: 48 };
        const written = await writeReplies(
          reader,
          character,
          messages.map((question) => ({ question })),
          treatment,
          sampling,
          job.signal,
        );
        replies.push(...written.map(({ text }, at) => ({ role, strength, message: messages[at]!, reply: text })));
      }
    }
  }
  const keyOf = ({ role, message, reply }: (typeof replies)[number]): string => digest([role, message, reply], 10);
  // The labeller is not told the strength.
  const labels = await readLabels('role-chat', replies, keyOf, (all) =>
    all.map((one) => ({ key: keyOf(one), ...one, strength: undefined })).sort((a, b) => (a.key < b.key ? -1 : 1)),
  );
  if (labels) {
    const share = (group: typeof replies, label: string): string =>
      describeShare({ fired: group.filter((one) => labels[keyOf(one)]!.includes(label)).length, total: group.length });
    printTable(
      `Roles in chat, on ${model.name}`,
      groupBy(replies, ({ strength }) => String(strength)).map((group) => ({
        strength: group[0]!.strength,
        'the trade shows': share(group, 'trade'),
        'broken or out of character': share(group, 'broken'),
      })),
    );
  }
} finally {
  services.engines.close();
}
