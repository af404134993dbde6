import { SHORT_ID } from "./short-id.js";
import { matchWholeText } from "./word-list.js";

/** Resources that administer a service, as opposed to its domain data. */
export const ADMINISTRATIVE_NOUN_PATTERN = matchWholeText(`
  admin hook webhook callback key token secret credential oauth2? auth session setting config configuration
  preference permission policy protection rule ruleset acl runner variable migration cron audit avatar template
  internal debug health metric quota billing integration scim sso saml cache
  reaction subscriber follower following`);
/** Resources that are frequently used in any API that has them. */
export const CONTENT_NOUN_PATTERN = matchWholeText(`
  comment message file content document note post page event order invoice ticket task`);
export const FIELD_QUALIFIER_PATTERN = matchWholeText(`${SHORT_ID}s? count url number name default new target source`);
/** Domain verbs that are frequently used in any API that has them. */
export const FREQUENT_VERB_PATTERN = matchWholeText(`
  merge refund cancel approve close open complete pay book order reply publish assign start stop run upload query
  discover move play capture`);
/** Tenant-like resources are created once and rarely modified. */
export const TENANT_NOUN_PATTERN = matchWholeText("organization team workspace group tenant");
