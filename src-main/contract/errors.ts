import { z } from 'zod';

export const failureSchema = z.object({
  kind: z.enum(['input', 'missing', 'model', 'engine', 'network', 'storage', 'busy', 'cancelled', 'internal']),
  /** One line: the cause, then what to do about it. */
  message: z.string(),
});
export type Failure = z.infer<typeof failureSchema>;

export class OffbookError extends Error {
  constructor(
    readonly kind: Failure['kind'],
    message: string,
  ) {
    super(message);
  }
}

export function toFailure(error: unknown): Failure {
  if (error instanceof OffbookError) return { kind: error.kind, message: error.message };
  if (error instanceof Error && error.name === 'AbortError') return { kind: 'cancelled', message: 'Stopped.' };
  const message = error instanceof Error ? error.message : String(error);
  if (error instanceof Error && 'syscall' in error) {
    return { kind: 'storage', message: `${message}. Check the path, its permissions and the free space.` };
  }
  return { kind: 'internal', message };
}

export function fromFailure(failure: Failure): OffbookError {
  return new OffbookError(failure.kind, failure.message);
}

/** The first problem that a schema found, with its place. */
export function describeIssue(error: z.ZodError): string {
  const [issue] = error.issues;
  if (!issue) return error.message;
  return issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ${issue.message}` : issue.message;
}
