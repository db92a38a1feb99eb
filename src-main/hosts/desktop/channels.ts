export const channels = { call: 'offbook:call', cancel: 'offbook:cancel', reply: 'offbook:reply' } as const;

/** Printed once the page has loaded, so that the launcher can tell a closed studio from one that never opened. */
export const readyLine = 'Offbook is open.';
