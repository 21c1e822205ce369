-- What a firing at the end of a turn was about moves from its words into its data.
UPDATE events SET data = iif(
    problem = 'the reply', json_set(data, '$.reply', json('true')), json_set(data, '$.finished', substr(problem, 13))
) WHERE type IN ('stopped', 'warning') AND source = 'hook' AND (problem = 'the reply' OR problem GLOB 'end of turn*');
