-- The sample's database. Its rows are made up, and only its schema is ever read.
CREATE TABLE passengers (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    full_name TEXT NOT NULL
);

CREATE TABLE flights (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    destination TEXT NOT NULL
);

CREATE TABLE bookings (
    id INTEGER PRIMARY KEY,
    reference TEXT NOT NULL UNIQUE,
    passenger_id INTEGER NOT NULL REFERENCES passengers (id),
    flight_id INTEGER NOT NULL REFERENCES flights (id),
    created_at TIMESTAMP NOT NULL
);

CREATE TABLE payments (
    id INTEGER PRIMARY KEY,
    booking_id INTEGER NOT NULL REFERENCES bookings (id),
    amount DECIMAL(10, 2) NOT NULL,
    paid_at TIMESTAMP NOT NULL
);

INSERT INTO passengers VALUES (1, 'one@example.com', 'Passenger One'), (2, 'two@example.com', 'Passenger Two');
INSERT INTO flights VALUES (1, 'XX101', 'CAI', 'RUH'), (2, 'XX202', 'AMM', 'DXB');
INSERT INTO bookings VALUES (1, 'K7Q2MA', 1, 1, '2026-03-01 09:30:00'), (2, 'P4N8ZC', 2, 2, '2026-03-02 14:10:00');
INSERT INTO payments VALUES (1, 1, 240.00, '2026-03-01 09:35:00'), (2, 2, 310.50, '2026-03-02 14:12:00');
