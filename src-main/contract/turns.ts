import { z } from 'zod';
import { longestGameText, longestReply } from './limits';
import { exchangeSchema, messageSchema } from './queries';
import { seedSchema, verdictSchema } from './tunings';

/** What a game tells the model, such as quest state or the player's name. The gate never sees it. */
export const gameTextSchema = z.object({
  /** Follows the profile, so it is decoded once for as long as it stays the same. */
  lasting: z.string().max(longestGameText),
  /** Comes just before the player's message. */
  passing: z.string().max(longestGameText),
});
export type GameText = z.infer<typeof gameTextSchema>;

/** What is left out is as in the studio. */
export const turnSchema = z.object({
  message: messageSchema,
  history: z.array(exchangeSchema).max(10_000).default([]),
  game: gameTextSchema.optional(),
  seed: seedSchema.optional(),
  temperature: z.number().min(0).max(2).optional(),
  topK: z.number().int().min(0).max(1_000_000).optional(),
  topP: z.number().min(0).max(1).optional(),
  minP: z.number().min(0).max(1).optional(),
  repeatPenalty: z.number().gt(0).max(2).optional(),
  maxTokens: z.number().int().min(1).max(longestReply).optional(),
  /** The history is trimmed to fit so many tokens, if the model's context has more. */
  context: z.number().int().min(1).optional(),
  /** The reply ends before the first of these. */
  stops: z.array(z.string().min(1).max(100)).max(16).optional(),
});
export type TurnRequest = z.infer<typeof turnSchema>;

/** What a game is told of the gate. The lore that was checked is left out, as it may be a spoiler. */
export const gateReportSchema = verdictSchema.pick({
  score: true,
  threshold: true,
  fired: true,
  kind: true,
  pinned: true,
});
export type GateReport = z.infer<typeof gateReportSchema>;

/** A line of a game server's turn log. */
export const loggedTurnSchema = z.object({
  time: z.iso.datetime(),
  pack: z.string(),
  character: z.object({ id: z.string(), name: z.string() }),
  turn: turnSchema,
  gate: gateReportSchema,
  /** Null where the game asked only for the gate. */
  reply: z.string().nullable(),
});
export type LoggedTurn = z.infer<typeof loggedTurnSchema>;
