import pickle

with open("scaler.pkl", "rb") as file:
    print(pickle.load(file).factor)  # cause
