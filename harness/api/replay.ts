/** What a window needs to play a session back and to look into its requests. */
export * from '#capabilities/replay/lane'
export * from '#capabilities/replay/requests'
export * from '#capabilities/replay/steps'
export * from '#capabilities/replay/timeline'
