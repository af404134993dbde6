export type Access = "read" | "write" | "all";
export type Effect = "read" | "write" | "credential" | "destructive";
