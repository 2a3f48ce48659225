-- A forum: threads of posts, votes and a search.
CREATE TABLE member (id INTEGER PRIMARY KEY, handle TEXT, karma INTEGER DEFAULT 0);
CREATE TABLE post (id INTEGER PRIMARY KEY, parent INTEGER, author INTEGER, body TEXT, score REAL DEFAULT 0);
CREATE TABLE vote (post INTEGER, member INTEGER, weight INTEGER, PRIMARY KEY (post, member));
CREATE INDEX post_by_parent ON post (parent);

BEGIN;
INSERT INTO member (id, handle) VALUES (?1, ?3);
INSERT INTO post (id, parent, author, body) VALUES (?1, ?2 % ?1, ?2, ?3 || ' ' || ?3);
INSERT INTO vote VALUES (?2 / 4, ?1 % 500, 1) ON CONFLICT DO UPDATE SET weight = weight + 1;
COMMIT;
CREATE INDEX member_by_handle ON member (handle);

SELECT handle, body FROM post JOIN member ON member.id = author WHERE parent = ?2 / 8;
SELECT count(*) FROM member WHERE handle BETWEEN ?3 AND ?3 || 'z';
UPDATE post SET score = (SELECT total(weight) FROM vote WHERE post = ?2) WHERE id = ?2;
UPDATE member SET karma = karma + 1 WHERE id = ?2;

WITH RECURSIVE thread (id, depth) AS (SELECT 0, 0 UNION ALL SELECT post.id, depth + 1 FROM post JOIN thread ON parent = thread.id)
SELECT depth, count(*) FROM thread GROUP BY depth;
SELECT handle, sum(score), min(body) FROM member JOIN post ON author = member.id GROUP BY handle ORDER BY 2 DESC, 1;
SELECT id, length(body) FROM post WHERE body LIKE '%ve%' ORDER BY body;
DELETE FROM vote WHERE post = ?2;
DELETE FROM post WHERE author IN (SELECT id FROM member WHERE karma = 0);
SELECT count(*), sum(score) FROM post;
