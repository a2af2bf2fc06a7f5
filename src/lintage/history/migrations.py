"""The history's tables. Version N is the first N steps. Add a step; never change a released one.

The SQL is what SQLite and PostgreSQL have in common.
"""

STEPS: tuple[tuple[str, ...], ...] = (
    (
        "create table lintage_projects (project text primary key)",
        "create table lintage_definitions (id text primary key, body text not null)",
        """create table lintage_results (
            project text not null, name text not null, at double precision not null,
            series text not null, status text not null, severity text not null,
            value double precision, message text not null, definition text not null)""",
        "create index lintage_results_by_name on lintage_results (project, name, at)",
        "create index lintage_results_by_time on lintage_results (project, at)",
        """create table lintage_states (
            project text not null, name text not null, body text not null,
            primary key (project, name))""",
        """create table lintage_told (
            project text not null, name text not null, destination text not null,
            news text not null, primary key (project, name, destination))""",
        """create table lintage_outbox (
            project text not null, destination text not null, name text not null,
            at double precision not null, news text, body text not null)""",
        """create table lintage_builds (
            project text not null, invocation text not null, dataset text not null,
            status text not null, updated integer not null,
            started double precision not null, finished double precision not null,
            primary key (project, invocation, dataset))""",
        "create index lintage_builds_by_dataset on lintage_builds (project, dataset, finished)",
        "create index lintage_builds_by_time on lintage_builds (project, finished)",
        """create table lintage_readings (
            project text not null, subject text not null, at double precision not null,
            score double precision, level text)""",
        "create index lintage_readings_by_subject on lintage_readings (project, subject, at)",
        "create index lintage_readings_by_time on lintage_readings (project, at)",
    ),
)
