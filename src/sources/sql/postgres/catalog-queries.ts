// These queries use pg_catalog because information_schema omits objects on which the account has no privileges.

const buildUserObjectCondition = (catalogTable: string, oid: string): string => `
  n.nspname !~ '^(pg_|information_schema$)' AND NOT EXISTS (
  SELECT FROM pg_depend d WHERE d.classid = '${catalogTable}'::regclass AND d.objid = ${oid} AND d.deptype = 'e')`;

const buildColumnNamesSql = (tableOid: string, attributeNumbers: string): string => `ARRAY(
  SELECT (SELECT attname FROM pg_attribute WHERE attrelid = ${tableOid} AND attnum = number)
  FROM unnest(${attributeNumbers}) WITH ORDINALITY AS listed(number, ordinal) ORDER BY ordinal)`;

const buildColumnCountSql = (tableOid: string): string =>
  `(SELECT count(*) FROM pg_attribute WHERE attrelid = ${tableOid} AND attnum > 0 AND NOT attisdropped)`;

export const TYPES_QUERY = `
  SELECT t.oid::text, t.typname AS name, t.typcategory AS category, NULLIF(t.typbasetype, 0)::text AS base,
    CASE WHEN t.typcategory = 'A' THEN NULLIF(t.typelem, 0)::text END AS element,
    t.typtypmod AS modifier, t.typnotnull AS "isRequired", t.typdefault AS default,
    ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) AS labels
  FROM pg_type t WHERE t.typrelid = 0`;

/** A child table that adds no columns is treated as a partition (inheritance-based partitioning). */
export const TABLES_QUERY = `
  SELECT c.oid::text, n.nspname AS schema, c.relname AS name, obj_description(c.oid, 'pg_class') AS comment,
    (SELECT min(inhparent::text) FROM pg_inherits
     WHERE inhrelid = c.oid AND ${buildColumnCountSql("inhparent")} = ${buildColumnCountSql("c.oid")}) AS parent,
    CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END AS query,
    ARRAY(
      SELECT jsonb_build_object(
        'name', a.attname, 'typeOid', a.atttypid::text, 'type', format_type(a.atttypid, a.atttypmod),
        'modifier', a.atttypmod, 'isRequired', a.attnotnull, 'identity', a.attidentity, 'generated', a.attgenerated,
        'expression', (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum),
        'comment', col_description(c.oid, a.attnum))
      FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum) AS columns,
    ARRAY(
      SELECT jsonb_build_object(
        'columns', ${buildColumnNamesSql("c.oid", "(i.indkey::int2[])[0:i.indnkeyatts - 1]")},
        'isPrimary', i.indisprimary, 'isUnique', i.indisunique AND i.indpred IS NULL)
      FROM pg_index i WHERE i.indrelid = c.oid AND i.indexprs IS NULL) AS indexes,
    ARRAY(
      SELECT jsonb_build_object(
        'columns', ${buildColumnNamesSql("c.oid", "k.conkey")}, 'references', ${buildColumnNamesSql("k.confrelid", "k.confkey")},
        'cascades', NULLIF(k.confdeltype NOT IN ('a', 'r'), false),
        'parent', (SELECT jsonb_build_object('schema', (SELECT nspname FROM pg_namespace WHERE oid = p.relnamespace), 'name', p.relname)
                   FROM pg_class p WHERE p.oid = k.confrelid))
      FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype = 'f') AS "foreignKeys",
    ARRAY(SELECT pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c') AS checks
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ${buildUserObjectCondition("pg_class", "c.oid")}
  ORDER BY n.nspname, c.relname`;

const PARAMETERS_SQL = `unnest(COALESCE(p.proallargtypes, p.proargtypes::oid[]), p.proargmodes, p.proargnames)
  WITH ORDINALITY AS parameter(type, mode, name, ordinal)`;

export const FUNCTIONS_QUERY = `
  SELECT n.nspname AS schema, p.proname AS name, obj_description(p.oid, 'pg_proc') AS comment,
    CASE WHEN p.probin IS NULL THEN COALESCE(NULLIF(p.prosrc, ''), pg_get_functiondef(p.oid)) END AS body,
    ARRAY(
      SELECT jsonb_build_object('name', COALESCE(name, ''), 'typeOid', type::text, 'type', format_type(type, NULL),
        'expression', pg_get_function_arg_default(p.oid, ordinal::int))
      FROM ${PARAMETERS_SQL} WHERE COALESCE(mode, 'i') IN ('i', 'b') ORDER BY ordinal) AS parameters,
    ARRAY(SELECT COALESCE(name, '') FROM ${PARAMETERS_SQL} WHERE mode IN ('o', 'b', 't') ORDER BY ordinal) || ARRAY(
      SELECT a.attname::text FROM pg_type t JOIN pg_attribute a ON a.attrelid = t.typrelid
      WHERE t.oid = p.prorettype AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum) AS results
  FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
  WHERE p.prokind = 'f' AND p.provariadic = 0 AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
    AND ${buildUserObjectCondition("pg_proc", "p.oid")}
  ORDER BY n.nspname, p.proname, oidvectortypes(p.proargtypes)`;
