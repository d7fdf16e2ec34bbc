-- An owner is written "level:name". Every write first locks the rows of all its
-- owners, so that each owner's counters become visible in order.
CREATE TABLE owners (
    owner   text COLLATE "C" PRIMARY KEY,
    counter bigint NOT NULL DEFAULT 0,
    epoch   bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

-- The body is json because neither text nor jsonb can hold a NUL.
CREATE TABLE records (
    seq     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version bigint NOT NULL,
    id      text COLLATE "C" NOT NULL UNIQUE,
    key     text COLLATE "C" NOT NULL,
    model   text COLLATE "C" NOT NULL,
    owners  jsonb NOT NULL,
    body    json NOT NULL,
    vectors bytea
) WITH (toast_tuple_target = 4080);
CREATE INDEX records_by_model ON records (model);
ALTER TABLE records ALTER vectors SET STORAGE EXTERNAL, ALTER vectors SET STATISTICS 0;

-- A link that is gone tells other replicas' indexes that the record left the owner.
CREATE TABLE links (
    owner   text COLLATE "C" NOT NULL,
    record  bigint NOT NULL,
    counter bigint NOT NULL,
    key     text COLLATE "C",
    gone    boolean NOT NULL,
    PRIMARY KEY (record, owner)
);
CREATE UNIQUE INDEX links_by_key ON links (owner, key) WHERE key IS NOT NULL;
CREATE UNIQUE INDEX links_by_counter ON links (owner, counter);

CREATE TABLE state (
    owner   text COLLATE "C" NOT NULL,
    key     text COLLATE "C" NOT NULL,
    version bigint NOT NULL,
    data    bytea NOT NULL,
    PRIMARY KEY (owner, key)
);
ALTER TABLE state ALTER data SET STATISTICS 0;

CREATE TABLE cache (
    owner text COLLATE "C" NOT NULL,
    key   text COLLATE "C" NOT NULL,
    data  bytea NOT NULL,
    PRIMARY KEY (owner, key)
);
ALTER TABLE cache ALTER data SET STORAGE EXTERNAL, ALTER data SET STATISTICS 0;

-- A batch ends by inserting its receipt. A client that never heard the answer
-- inserts the same id as not committed: whichever comes first decides.
CREATE TABLE receipts (
    id        uuid PRIMARY KEY,
    committed boolean NOT NULL,
    expires   timestamptz NOT NULL
);
CREATE INDEX receipts_by_expiry ON receipts (expires);

-- The functions below let a batch take one round trip, and keep their plans
-- behind a transaction pooler. ME001 is a failed precondition.

-- lock_owners locks the named owners and the present owners of the records.
CREATE FUNCTION lock_owners(named text[], record_ids text[]) RETURNS void LANGUAGE plpgsql
SET lock_timeout = '1min' AS $$
DECLARE
    next_owner text;
BEGIN
    FOR next_owner IN
        SELECT unnest(named) COLLATE "C"
        UNION SELECT jsonb_array_elements_text(owners) FROM records WHERE id = ANY (record_ids)
        ORDER BY 1
    LOOP
        PERFORM FROM owners WHERE owner = next_owner FOR UPDATE;
        IF NOT FOUND THEN
            INSERT INTO owners VALUES (next_owner) ON CONFLICT (owner) DO UPDATE SET epoch = owners.epoch;
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION put_records(ids text[], versions bigint[], keys text[], models text[], owner_lists jsonb[], bodies json[], vector_lists bytea[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    r        record;
    its_seq  bigint;
    former   jsonb;
    linked   text;
    reached  bigint;
    counters jsonb = '{}'; -- saved at the end, since each update of a row slows the next in its transaction
BEGIN
    FOR r IN
        SELECT * FROM unnest(ids, versions, keys, models, owner_lists, bodies, vector_lists) AS given (id, version, key, model, owners, body, vectors)
    LOOP
        IF r.version = 0 THEN
            CONTINUE WHEN r.owners = '[]';
            INSERT INTO records (version, id, key, model, owners, body, vectors)
            VALUES (1, r.id, r.key, r.model, r.owners, r.body, r.vectors) ON CONFLICT (id) DO NOTHING
            RETURNING seq, owners INTO its_seq, former;
        ELSE
            SELECT seq, owners INTO its_seq, former FROM records WHERE id = r.id AND version = r.version;
        END IF;
        IF NOT FOUND THEN
            RAISE SQLSTATE 'ME001' USING MESSAGE = 'record ' || r.id;
        ELSIF r.owners = '[]' THEN
            DELETE FROM records WHERE seq = its_seq;
        ELSIF r.version > 0 THEN
            UPDATE records SET (version, key, model, owners, body, vectors) = (r.version + 1, r.key, r.model, r.owners, r.body, r.vectors)
            WHERE seq = its_seq;
        END IF;

        FOR linked IN SELECT DISTINCT jsonb_array_elements_text(former || r.owners) LOOP
            reached = counters -> linked;
            IF reached IS NULL THEN
                SELECT counter INTO STRICT reached FROM owners WHERE owner = linked;
            END IF;
            counters[linked] = to_jsonb(reached + 1);
            INSERT INTO links VALUES (linked, its_seq, reached + 1, CASE WHEN r.owners ? linked THEN nullif(r.key, '') END, NOT r.owners ? linked)
            ON CONFLICT (record, owner) DO UPDATE SET (counter, key, gone) = (excluded.counter, excluded.key, excluded.gone);
        END LOOP;
    END LOOP;
    FOR linked, reached IN SELECT * FROM jsonb_each_text(counters) LOOP
        UPDATE owners SET counter = reached WHERE owner = linked;
    END LOOP;
END $$;

CREATE FUNCTION put_values(owner_list text[], keys text[], versions bigint[], data_list bytea[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v record;
BEGIN
    UPDATE owners SET counter = counter + 1 WHERE owner = ANY (owner_list);
    FOR v IN SELECT * FROM unnest(owner_list, keys, versions, data_list) AS given (owner, key, version, data) LOOP
        IF v.version <> coalesce((SELECT version FROM state WHERE owner = v.owner AND key = v.key), 0) THEN
            RAISE SQLSTATE 'ME001' USING MESSAGE = 'value ' || to_json(v.key);
        ELSIF v.data IS NULL THEN
            DELETE FROM state WHERE owner = v.owner AND key = v.key;
        ELSE
            INSERT INTO state SELECT owner, v.key, counter, v.data FROM owners WHERE owner = v.owner
            ON CONFLICT (owner, key) DO UPDATE SET (version, data) = (excluded.version, excluded.data);
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION invalidate(owner_list text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE owners SET epoch = epoch + 1 WHERE owner = ANY (owner_list);
    DELETE FROM cache WHERE owner = ANY (owner_list);
END $$;

-- put_cache_entry sweeps away the owner's other entries unless keep is null.
CREATE FUNCTION put_cache_entry(its_owner text, its_epoch bigint, its_key text, its_data bytea, keep text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- An update, so that at any isolation level an invalidation either sees the entry or starts over.
    UPDATE owners SET epoch = epoch WHERE owner = its_owner AND epoch = its_epoch;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'ME001' USING MESSAGE = 'cache entry ' || to_json(its_key);
    END IF;
    DELETE FROM cache WHERE owner = its_owner AND (key = its_key OR keep IS NOT NULL AND key <> ALL (keep));
    INSERT INTO cache SELECT its_owner, its_key, its_data WHERE its_data IS NOT NULL;
END $$;

CREATE FUNCTION commit_durably() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        SET LOCAL synchronous_commit = on;
    END IF;
END $$;

CREATE FUNCTION sign_batch(receipt uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM commit_durably();
    IF random() < 1.0 / 256 THEN
        DELETE FROM receipts WHERE id = ANY (ARRAY(SELECT id FROM receipts WHERE expires < now() LIMIT 1024 FOR UPDATE SKIP LOCKED));
    END IF;
    INSERT INTO receipts VALUES (receipt, true, now() + interval '10 minutes');
END $$;

-- settle_batch reports whether a batch committed, and if not, keeps it from doing so later.
CREATE FUNCTION settle_batch(receipt uuid, OUT has_committed boolean) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM commit_durably();
    INSERT INTO receipts VALUES (receipt, false, now() + interval '30 days')
    ON CONFLICT (id) DO UPDATE SET committed = receipts.committed RETURNING committed INTO has_committed;
END $$;

-- A plan made while a table was small must still use its index when it is large.
DO $$
DECLARE
    f regprocedure;
BEGIN
    FOR f IN SELECT oid FROM pg_proc WHERE pronamespace = current_schema()::regnamespace LOOP
        EXECUTE format('ALTER FUNCTION %s SET search_path FROM CURRENT SET enable_seqscan = off
            SET plan_cache_mode = force_generic_plan SET jit = off', f);
    END LOOP;
END $$;
