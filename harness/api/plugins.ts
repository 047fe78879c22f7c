export type * from '#capabilities/creator/request'
export * from '#capabilities/plugins/status'
