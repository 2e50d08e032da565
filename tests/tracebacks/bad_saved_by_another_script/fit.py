import pickle


class Scaler:  # cause
    factor = 2


if __name__ == "__main__":
    with open("scaler.pkl", "wb") as file:
        pickle.dump(Scaler(), file)
