"""How words begin that give a rule its category. The first category that fits is taken."""

TOPICS = {
    "security": """secret password credential token .env security vulnerab sanitiz inject contrasena senha passwort
        密码 密钥""",
    "git": "git commit push rebase merge branch stash amend rama branche 提交 分支 推送 コミット",
    "testing": "test pytest jest vitest mock fixture coverage assert prueba 测试 テスト",
    "database": "database migration migracion sql schema query queries prisma datenbank 数据库",
    "deployment": "deploy release production terraform kubectl helm despliegue 部署",
    "documentation": "docs docstring document readme changelog comment dokument comentario 文档 注释",
    "style": """style naming name format lint indent import function variable class type funcion funktion fonction
        函数 命名""",
    "communication": """answer reply replies respond response explain summar apolog concise verbose respuesta respond
        antwort repond 回答 回复""",
}
# About how the agent behaves, whatever it is working on.
CONDUCT = """ask answer reply replies respond response explain summar apolog concise brief verbose assum guess honest
    lie claim flatter sycoph tone speak talk tell plan scope unrelated confirm question clarif unsure uncertain doubt
    pregunt respuesta supon asum pergunt respost antwort frag annahm repond demand 回答 回复 问 猜 假设 解释 返答
    質問"""
